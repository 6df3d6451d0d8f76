import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotdex.errors import UserError
from shotdex.inputs.documents import Document, read_documents
from shotdex.inputs.thesaurus import read_thesaurus

ONE = '{"id": "a", "title": "Tides", "transcript": "the sea"}\n'
TWO = '{"id": 2, "title": null, "transcript": ["up", "down"]}\n'


@pytest.mark.parametrize(
    "text",
    [
        ONE + TWO,
        f"\ufeff# exported today\r\n{ONE}\r\n\r\n{TWO}",
        json.dumps([json.loads(ONE), json.loads(TWO)], indent=2),
        ONE.replace('"id"', '"ID"').replace('"title"', '"Title "') + TWO.replace("null", "NaN"),
    ],
)
def test_forms_of_the_same_documents(saved, text):
    expected = [Document("a", "Tides", "", "the sea"), Document("2", "", "", "up\ndown")]
    assert read_documents(saved(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE + "\n" + ONE, "line 3: the id 'a' is already on line 1"),
        (ONE + '{"title": "x"}', "line 2: the field 'id' is missing"),
        (ONE + '{"id": "b", "title": "x"}', "line 2: the field 'transcript' is missing"),
        ('{"id": "b", "title": "x"}\n' + ONE, "line 1: the field 'transcript' is missing"),
        ('{"id": "b", "text": "x"}', "line 1: .* are all missing"),
        (ONE + '{"id": "b", "title": {}}', "line 2: the field 'title' must be text"),
        (ONE + '{"id": "b", "tit', "line 2: not valid JSON"),
        ("id,title\na,Tides", "line 1: expected a JSON object"),
        ("\n\n", "holds no documents"),
    ],
)
def test_a_mistake_names_its_line(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_documents(saved(text))


def test_labels_are_read_only_for_training(saved):
    path = saved('{"id": "a", "title": "x", "labels": [" fine  art", "music"]}')
    assert read_documents(path)[0].labels == ()
    assert read_documents(path, labelled=True)[0].labels == ("fine art", "music")
    with pytest.raises(UserError, match="line 1: the field 'labels' is missing"):
        read_documents(saved(ONE), labelled=True)
    with pytest.raises(UserError, match="must be a list"):
        read_documents(saved('{"id": "a", "title": "x", "labels": "art; music"}'), labelled=True)


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_any_text_survives(tmp_path_factory, titles):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text("\n".join(json.dumps({"id": n, "title": t}) for n, t in enumerate(titles)))
    assert [document.title for document in read_documents(path)] == titles


THESAURUS = """ISO8859-1
café|2
(noun)|coffee shop|restaurant (generic term)|Café
(noun)|bistro (informal)|coffee shop
sad|1
(adj)|glum|happy (antonym)
unasked|1
(adj)|unbidden
"""


def test_a_thesaurus_gives_synonyms_only(tmp_path):
    (path := tmp_path / "th.dat").write_bytes(THESAURUS.encode("latin-1"))
    found = read_thesaurus(path, {"café", "sad", "absent"})
    assert found == {"café": ["coffee shop", "bistro"], "sad": ["glum"]}


@pytest.mark.parametrize(
    ("text", "line"),
    [("sad|1\n(adj)|glum", 1), ("UTF-8\nsad\n(adj)|glum", 2), ("UTF-8\n\nsad|2\n(adj)|glum", 3)],
)
def test_a_broken_thesaurus_names_its_line(saved, text, line):
    with pytest.raises(UserError, match=f"line {line}: "):
        read_thesaurus(saved(text), {"sad"})
