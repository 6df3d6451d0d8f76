from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shotdex.errors import UserError
from shotdex.inputs.judgments import (
    Judgment,
    parse_judgments,
    pool_judgments,
    read_captions,
    read_judgments,
)
from shotdex.inputs.qrels import RegularQrels, read_qrels
from shotdex.inputs.topics import Topic


@pytest.mark.parametrize(
    "text",
    [
        "1 0 a 1\n1 0 b 0\n2 0 a -1\n",
        "1\tQ0\ta\t1\t1\r\n1\tQ0\tb\t1\t0\r\n2\tQ0\ta\t1\t-1\r\n",
        "Judged in May\n1 0  a 1\n2 0 a -1\n\n1 0 b 0\n1 0 b 0",
        "Topic;Shot ID;Relevant\n1;a;yes\n1;b;No\n2;a;-1\n",
        "file,topic,relevance\na,1,1.0\nb,1,0\na,2,skip\n",
    ],
)
def test_layouts_agree(saved, text):
    assert read_qrels(saved(text)) == {"1": {"a": ("1", 1), "b": ("1", 0)}, "2": {"a": ("1", -1)}}


FIELDS = st.tuples(*map(st.sampled_from, (["1", "11"], "0", "123", "12", ["1", "0", "-1"])))


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.lists(FIELDS, min_size=1, max_size=4),
    st.integers(0, 40),
    st.integers(0, 2),
    st.sampled_from(["", " ", "\n", "\t", "1", "\n1 "]),
)
def test_the_quick_reader_agrees_or_declines(lines, place, removed, inserted):
    text = "\n".join(map(" ".join, lines))
    text = text[:place] + inserted + text[place + removed :]
    try:
        quick = dict(RegularQrels(text.encode()))
    except ValueError:
        return
    assert quick == pool_judgments(parse_judgments(text, Path()), lambda judgment: [judgment.shot])


def test_times_name_part_of_a_file(saved):
    path = saved("topic,video,start,end\n1,a b.mp4,1,2.5\n1,c.mp4,,\n")
    assert read_judgments(path) == [
        Judgment("1", None, "a b.mp4", 1, 2.5),
        Judgment("1", None, "c.mp4"),
    ]
    with pytest.raises(UserError, match=r"line 2: .*give a shot id"):
        read_qrels(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 0 a 1 1\n1 0 b 1\n", "line 2: expected"),
        ("1 0 a 1\n1 0 a 0\n", "line 2: a was judged otherwise"),
        ("topic,start,end,relevance\n1,3,4,1\n", "line 1: no column is headed shot or file"),
        ("1,a,1\n", "a table needs a header"),
        ("topik,shot,relevance\n1,a,1\n", r"headed topic \(not recognised: 'topik'\)"),
        ("topic,shot,relevence\n1,a,good\n", r"headed relevance \(not recognised: 'relevence'\)"),
        ("topic,shot,Treffer\n1,a,1\n1,b,0\n", "headed relevance .*'Treffer'"),
        ("topic,shot,Wert\n1,a,4\n1,b,0\n1,c,0.5\n", "headed relevance .*'Wert'"),
        ("topic,shot,avis\n1,a,oui\n1,b,non\n1,c,oui\n", "headed relevance .*'avis'"),
        ("topic,file,Anfang,Ende\n1,a,2,5\n", "headed start or end .*'Anfang', 'Ende'"),
        ("1 0 a x\n1 0 b 1\n", "line 1: expected"),
        ("topic,shot,relevance\n1,a,maybe\n", "line 2: relevance is 'maybe'"),
        ("topic,shot,relevance\n1,a,\n", "line 2: the relevance column is empty"),
        ("topic,shot,relevance\n1,a,1\n1,a,0\n", "line 3: .*judged otherwise"),
    ],
)
def test_mistakes_are_named(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_qrels(saved(text))


def test_a_column_of_notes_does_no_harm_but_is_named(saved, capsys):
    path = saved("topic,shot,note,rank\n1,a,seen twice,1\n# 1,b,,2\n")
    assert read_judgments(path) == [Judgment("1", "a")]
    assert "'note', 'rank'), so every row counts as a yes" in capsys.readouterr().err


def test_each_caption_is_a_topic(saved):
    topics, judgments = read_captions(saved("image,caption\na.jpg,a dog, wet\na.jpg,a pet\n"))
    assert topics == [Topic("1", "a dog, wet"), Topic("2", "a pet")]
    assert judgments == [Judgment("1", file="a.jpg"), Judgment("2", file="a.jpg")]


def test_public_captions(data):
    assert len(read_captions(data / "msrvtt" / "captions.tsv")[0]) == 2500
    assert len(read_captions(data / "coco" / "captions.tsv")[0]) == 1080
