from collections import Counter

import pytest

from shotdex.errors import UserError
from shotdex.inputs.labels import Label, read_labels
from shotdex.inputs.names import Name, read_names
from shotdex.inputs.splits import read_splits


def test_labels(saved):
    text = "File name,Concept,shot,start,end,Judgement\na,dog,,1,2,Positive\n,cat,s1,,,skip\n"
    assert read_labels(saved(text)) == [
        Label("a", "dog", start=1, end=2),
        Label(None, "cat", "s1", judgment="skip"),
    ]


def test_minus_one_is_ambiguous_in_labels(saved):
    with pytest.raises(UserError, match="line 2: judgment is '-1'"):
        read_labels(saved("file,concept,judgment\na,dog,-1\n"))


@pytest.mark.parametrize(
    "text",
    [
        "dog\nred kite: a bird, not a toy\ndog\n",
        "# animals\ndog\n\nred kite\ta bird, not a toy\n",
        'dog,\nred kite,"a bird, not a toy"\n',
        "Concept;Description\ndog;\nred kite;a bird, not a toy\n",
    ],
)
def test_names(saved, text):
    assert read_names(saved(text)) == [Name("dog"), Name("red kite", "a bird, not a toy")]


def test_an_entry_that_looks_like_a_header_is_kept(saved):
    names = ["dog", "Washington, DC", "name", "cat"]
    assert read_names(saved("\n".join(names))) == list(map(Name, names))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("dog,cat,bird", "dog|cat|bird"),
        ("dog, cat, red kite\n", "dog|cat|red kite"),
        ("dog\tcat\tbird", "dog|cat|bird"),
        ("dog;cat", "dog|cat"),
        ("dog|cat\uff0c狗、猫,r2,3po", "dog|cat|狗|猫|r2|3po"),
        ("dog,cat,bird\ncar,bus,tram\n", "dog|cat|bird|car|bus|tram"),
        ("1,000 cranes", "1,000 cranes"),
        ('1,000 cranes,"Washington, DC"', "1,000 cranes|Washington, DC"),
        ("dog\n1,000 cranes\n4:3 screen\n", "dog|1,000 cranes|4:3 screen"),
    ],
)
def test_commas_among_names(saved, text, names):
    assert read_names(saved(text)) == list(map(Name, names.split("|")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dog,pet\ncat,pet\n", "line 1: 'dog,pet' is ambiguous"),
        ("Begriff,description\ndog,a pet that barks\n", "no column is headed name .*'Begriff'"),
        ("name,descripton\ndog,a pet\n", "no column is headed description .*'descripton'"),
    ],
)
def test_names_that_could_be_misread_are_refused(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_names(saved(text))


def test_parts(saved):
    assert read_splits(saved("video,set\na,Training\nb,val\n")) == {"a": "train", "b": "validation"}
    with pytest.raises(UserError, match="line 3: a is in both train and test"):
        read_splits(saved("file,split\na,train\na,test\n"))


def test_public_tables(data):
    corel = data / "corel5k"
    assert len(read_labels(corel / "labels.tsv")) == 6351
    assert len(read_labels(data / "coco" / "labels.tsv")) == 791
    assert Counter(read_splits(corel / "images.tsv").values()) == {"train": 1200, "test": 600}
    assert read_names(corel / "concepts.tsv")[:2] == [Name("beach"), Name("bear")]
    assert read_names(data / "trecvid/concepts/sin2011_partial.tsv")[0] == Name("Actor", id="1")
