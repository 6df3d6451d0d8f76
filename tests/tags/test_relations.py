import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from shotdex.errors import UserError
from shotdex.inputs.labels import Label
from shotdex.inputs.names import Name
from shotdex.inputs.ontology import close_relations
from shotdex.methods.part import Item
from shotdex.models.concepts import general_concepts
from shotdex.tags.external_examples import ListedPart
from shotdex.tags.labelling import NEGATIVE, POSITIVE, SKIPPED, UNSTATED, labelled_items
from shotdex.tags.relations import consistent, general_relations, with_related

PETS = close_relations([("cat", "implies", "animal"), ("animal", "excludes", "vehicle")])
NAMES = st.sampled_from("abcdef")


def test_labels_follow_the_ontology_and_conflicts_take_a_vote():
    files = {name: [number] for number, name in enumerate("pqrst")}
    part = ListedPart([Item(name, name, name, 0, 0) for name in files], np.arange(5), files)
    labels = [
        Label("p", "Cat"),
        Label("q", "animal", judgment="negative"),
        *(Label("r", "cat"), Label("r", "animal"), Label("r", "vehicle")),
        Label("s", "cat", judgment="skip"),
    ]
    labelled = labelled_items(part, labels, [Name("cat"), Name("animal"), Name("vehicle")], PETS)
    assert labelled.items.tolist() == [0, 1, 2, 3]
    assert labelled.verdicts.tolist() == [
        [POSITIVE, POSITIVE, NEGATIVE],
        [NEGATIVE, NEGATIVE, UNSTATED],
        [SKIPPED, POSITIVE, NEGATIVE],
        [SKIPPED, UNSTATED, UNSTATED],
    ]


def test_concepts_that_bear_on_the_asked_ones_are_scored_too():
    assert [c.name for c in with_related([Name("Animal")], PETS)] == ["Animal", "cat", "vehicle"]
    assert [c.name for c in with_related([Name("cat")], PETS)] == ["cat", "vehicle"]


@settings(deadline=None, derandomize=True)
@given(st.lists(st.tuples(NAMES, st.sampled_from(["implies", "excludes"]), NAMES), max_size=5))
def test_scores_obey_any_sound_ontology(relations):
    try:
        ontology = close_relations(relations)
    except UserError:
        assume(False)
    scores = np.random.default_rng(0).random((50, 6))
    result = consistent(scores, list(map(Name, "abcdef")), ontology)
    columns = dict(zip("abcdef", result.T, strict=True))
    for first, verb, second in relations:
        a, b = columns[first], columns[second]
        assert (a <= b if verb == "implies" else a + b <= 1 + 1e-9).all()
    assert np.allclose(consistent(result, list(map(Name, "abcdef")), ontology), result)


def test_a_concept_scores_the_same_whatever_else_is_asked():
    ontology = close_relations([("a", "implies", "b"), ("a", "excludes", "c")])
    drawn = dict(zip("abc", np.random.default_rng(0).random((3, 50)), strict=True))

    def scores_of_b(asked):
        scored = with_related(list(map(Name, asked)), ontology)
        return consistent(np.column_stack([drawn[c.name] for c in scored]), scored, ontology)[:, 0]

    assert np.allclose(scores_of_b("b"), scores_of_b("bca"))


def test_the_shipped_relations_are_among_the_shipped_concepts():
    assert general_relations().implies.keys() <= {concept.name for concept in general_concepts()}
