import pytest

from shotdex.errors import UserError
from shotdex.inputs.ontology import read_ontology


@pytest.mark.parametrize(
    "text",
    [
        "Tabby_Cat implies Cat\ncat implies animal\nanimal excludes vehicle\n",
        "Relations\n\n- tabby cat IMPLIES cat.\n- cat implies animal.\n- vehicle excludes animal",
        'A;relation;B\n"tabby cat";implies;cat\ncat;implies;animal;\n;;\nanimal;excludes;vehicle\n',
    ],
)
def test_relations_are_followed_through(saved, text):
    ontology = read_ontology(saved(text))
    assert ontology.implies["tabby cat"] == ["animal", "cat"]
    assert ontology.excludes["tabby cat"] == ["vehicle"]
    assert ontology.excludes["vehicle"] == ["animal", "cat", "tabby cat"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a implies b\nb implies c\nc implies a", "a cycle: a implies b implies c implies a"),
        ("a implies b\nb excludes a", "a contradiction: a implies b, but . excludes ."),
        ("a implies b\na implies c\nb excludes c", "a implies b and c, but . excludes ."),
        ("a excludes a", "a contradiction: a excludes a"),
        ("a implies b\nb is c", "line 2: write 'A implies B'"),
        ("a imples b\nb implies c", "line 1: write 'A implies B'"),
        ("a, b", "has no line such as"),
    ],
)
def test_mistakes_are_named(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_ontology(saved(text))
