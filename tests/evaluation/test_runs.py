from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shotdex.errors import UserError
from shotdex.evaluation.run_xml import run_xml
from shotdex.evaluation.runs import match_topics, qrels_text, ranked_shots, read_run, run_text
from shotdex.inputs.qrels import read_qrels

IDS = st.text("ab1_&<é", min_size=1, max_size=4)
RUNS = st.dictionaries(
    st.integers(1, 120).map(str), st.lists(IDS, min_size=1, unique=True), min_size=1, max_size=4
)


def read(folder, text):
    (folder / "run").write_text(text, encoding="utf-8")
    return {topic: [shot for shot, _ in hits] for topic, hits in read_run(folder / "run").items()}


@settings(derandomize=True, deadline=None, max_examples=50)
@given(RUNS, st.sampled_from(["adhoc", "manual", "indexing"]))
def test_text_and_xml_keep_the_order_of_ties(tmp_path_factory, shots, kind):
    folder = tmp_path_factory.mktemp("run")
    run = {topic: [(shot, 0.5) for shot in ids] for topic, ids in shots.items()}
    assert read(folder, run_text(run, "my run")) == shots
    assert read(folder, run_xml(shots, kind, 'a "{run}"')) == shots
    assert run_text(dict(reversed(run.items())), "a") == run_text(run, "a")


@pytest.mark.parametrize("header", ["", "topic Q0 shot rank score tag\n"])
@pytest.mark.parametrize("separator", [" ", "\t", "   ", ",", ";"])
def test_order_is_by_score_then_id_and_the_last_repeat_holds(tmp_path, header, separator):
    lines = "1 0 a 1 9 t\n1 0 b 2 5 t\n2 0 z 1 1 t\n1 0 c 3 5 t\n1 0 a 4 1e-3 t\n"
    assert read(tmp_path, header + lines.replace(" ", separator)) == {"1": list("cba"), "2": ["z"]}


def test_adhoc_xml_has_nists_layout():
    text = run_xml({"1661": ["shot1_2"]}, "adhoc", "a", {"pid": "DEMO", "elapsedTime": 2})
    assert [(element.tag, element.attrib) for element in ElementTree.fromstring(text).iter()] == [
        ("videoAdhocSearchResults", {}),
        (
            "videoAdhocSearchRunResult",
            {"trType": "D", "class": "F", "pid": "DEMO", "priority": "1", "desc": "a"},
        ),
        ("videoAdhocSearchTopicResult", {"tNum": "661", "elapsedTime": "2"}),
        ("item", {"seqNum": "1", "shotId": "shot1_2"}),
    ]


@pytest.mark.parametrize(
    ("topics", "judged", "matched"),
    [
        (["661", "662"], ["1661"], ["1661", "662"]),
        (["6"], ["1006"], ["1006"]),
        (["0104"], ["104"], ["104"]),
        (["1661"], ["661"], ["661"]),
        (["5", "1005", "7"], ["1005", "7"], ["5", "1005", "7"]),
        (["traffic_light"], ["traffic light"], ["traffic light"]),
    ],
)
def test_topic_conventions(topics, judged, matched):
    assert list(match_topics(topics, judged).values()) == matched


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 0 a 1 9 t\n1 0 b 2 t\n", "line 2: expected"),
        ("1 0 a 1 nan t\n1 0 b 2 1 t\n", "line 1: expected"),
        ("1 0 a 1\n", "line 1: expected"),
        ("", "has no line"),
        ("<html/>", "no TRECVID topic"),
        (
            '<aTopicResult tNum="1">\n<item seqNum="1"/></aTopicResult>',
            "line 2: <item> has no shot",
        ),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("shots", [["a", "a"], ["a b"], [str(n) for n in range(1001)]])
def test_runs_that_nist_would_refuse_are_not_written(shots):
    with pytest.raises(UserError):
        run_xml(dict(ranked_shots({"1": [(shot, 0.0) for shot in shots]})), "adhoc", "a")


@pytest.mark.parametrize("stratum", ["1", "2"])
def test_written_qrels_read_back(tmp_path, stratum):
    qrels = {"1": {"a": ("1", 1), "b": (stratum, -1)}}
    (tmp_path / "qrels").write_text(qrels_text(qrels))
    assert read_qrels(tmp_path / "qrels") == qrels
