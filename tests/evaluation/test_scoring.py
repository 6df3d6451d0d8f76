import csv

import pytest
import pytrec_eval
from hypothesis import given, settings
from hypothesis import strategies as st

from shotdex.evaluation.runs import by_score, read_run
from shotdex.evaluation.scoring import mean, run_warnings, score_run
from shotdex.inputs.qrels import read_qrels

SHOTS = st.sampled_from([f"shot{n}_1" for n in range(25)])
SCORES = st.sampled_from([0, 1, 1 + 1e-12, 2.5]) | st.floats(-1e6, 1e6)
TREC_EVAL_NAMES = {"AP": "map", "RR": "recip_rank", "P@5": "P_5", "R@10": "recall_10"}


def ranking(shots):
    return [(shot, 0.0) for shot in shots]


def test_inferred_ap_equals_nist(data):
    folder = data / "trecvid"
    qrels = read_qrels(folder / "qrels.txt")
    rows = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    expected = {}
    for row in rows:
        values = expected.setdefault((row["run"], int(row["max_results"])), {})
        values[row["topic"]] = float(row["infAP"])
    assert len(expected) == 6
    for (name, depth), values in expected.items():
        ours = score_run(read_run(folder / name), qrels, depth)["infAP"]
        assert {**ours, "all": mean(ours)} == pytest.approx(values, abs=1e-9)


def test_inferred_ap_of_a_worked_example():
    pool = {"a": ("1", 1), "b": ("1", 0), "c": ("2", -1), "d": ("2", 1), "e": ("2", 0)}
    scores = score_run({"1": ranking("acbxd")}, {"1": {**pool, "f": ("2", -1)}})
    assert scores["infAP"]["1"] == pytest.approx(0.6444, abs=5e-5)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.dictionaries(SHOTS, SCORES, min_size=1),
    st.dictionaries(SHOTS, st.integers(0, 2), min_size=1),
)
def test_ordinary_measures_equal_trec_eval(scores, relevance):
    evaluator = pytrec_eval.RelevanceEvaluator(
        {"1": relevance}, {"map", "recip_rank", "P", "recall"}
    )
    theirs = evaluator.evaluate({"1": {shot: float(score) for shot, score in scores.items()}})["1"]
    qrels = {"1": {shot: ("1", grade) for shot, grade in relevance.items()}}
    run = {"1": by_score(scores, [float(score) for score in scores.values()])}
    ours = score_run(run, qrels, single_precision=True)
    for measure, name in TREC_EVAL_NAMES.items():
        assert ours[measure]["1"] == pytest.approx(theirs[name])
    fully_judged = score_run(run, qrels)
    assert fully_judged["infAP"]["1"] == pytest.approx(fully_judged["AP"]["1"], abs=1e-4)


def test_depth_cuts_every_measure():
    scores = score_run({"1": ranking("xab")}, {"1": {"a": ("1", 1), "b": ("1", 1)}}, depth=2)
    assert [scores[name]["1"] for name in ("AP", "infAP", "R@5")] == [0.25, 0.25, 0.5]


def test_unanswered_topics_are_skipped_or_zero():
    qrels = {topic: {"a": ("1", 1)} for topic in "123"}
    run = {"1": ranking("a"), "2": []}
    assert score_run(run, qrels)["AP"] == {"1": 1}
    assert score_run(run, qrels, complete=True)["AP"] == {"1": 1, "2": 0, "3": 0}


def test_warnings():
    qrels = {"1": {"a": ("1", 1)}, "2": {"a": ("1", 1)}}
    assert run_warnings({"1": ranking("a"), "2": ranking("b")}, qrels, {"a", "b"}) == []
    assert run_warnings({"1": ranking("az"), "9": ranking("a")}, qrels, {"a"}) == [
        "judged topics missing from the run (1): 2",
        "topics of the run without judgments (1): 9",
        "shot ids that the collection lacks (1): z",
    ]
    assert "no shot of the run" in run_warnings({"1": ranking("z")}, qrels)[-1]
