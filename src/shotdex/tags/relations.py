"""Apply an ontology to labels and to scores."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from shotdex.inputs.names import Name
from shotdex.inputs.ontology import Ontology, concept_key, read_ontology
from shotdex.models.concepts import general_concepts

NO_RELATIONS = Ontology({}, {})


@cache
def general_relations() -> Ontology:
    """Among the general concepts."""
    return read_ontology(Path(__file__).with_name("relations.txt"))


def narrower_concepts(number: int) -> list[Name]:
    """The general concepts that imply the one with this number."""
    general, implies = general_concepts(), general_relations().implies
    return [concept for concept in general if general[number].name in implies.get(concept.name, ())]


def with_related(concepts: Sequence[Name], ontology: Ontology) -> list[Name]:
    """`concepts`, then those whose scores bear on theirs: what implies them, and all rivals."""
    asked = {concept_key(concept.name) for concept in concepts}
    bearing = asked | {key for key, implied in ontology.implies.items() if asked & set(implied)}
    rivals = {rival for key in bearing for rival in ontology.excludes.get(key, ())}
    return [*concepts, *map(Name, sorted((bearing | rivals) - asked))]


class Consequences:
    """What follows from one item's labels."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._narrower: dict[str, list[str]] = {key: [] for key in ontology.implies}
        for key, implied in ontology.implies.items():
            for general in implied:
                self._narrower[general].append(key)

    def votes(self, labels: Iterable[tuple[str, str]]) -> Counter[str]:
        """For (concept key, judgment) pairs: by concept, the votes for less the votes against."""
        votes: Counter[str] = Counter()
        for key, judgment in labels:
            if judgment == "positive":
                votes.update([key, *self._ontology.implies.get(key, ())])
                votes.subtract(self._ontology.excludes.get(key, ()))
            elif judgment == "negative":
                votes.subtract([key, *self._narrower.get(key, ())])
            else:
                votes[key] += 0
        return votes


def consistent(scores: np.ndarray, concepts: Sequence[Name], ontology: Ontology) -> np.ndarray:
    """(items, concepts) probabilities that obey the ontology.

    Two that exclude each other sum to at most 1, and none is below one that implies it.
    """
    columns = {concept_key(concept.name): n for n, concept in enumerate(concepts)}

    def related(table: dict[str, list[str]]) -> list[tuple[int, list[int]]]:
        found = {key: [columns[k] for k in table.get(key, ()) if k in columns] for key in columns}
        return [(columns[key], others) for key, others in found.items() if others]

    result = scores.copy() if ontology.implies else scores
    for column, rivals in related(ontology.excludes):
        result[:, column] /= np.maximum(1, scores[:, column] + scores[:, rivals].max(axis=1))
    # Exclusions are inherited, so raising a concept to one below it keeps their sums.
    for column, general in related(ontology.implies):
        result[:, general] = np.maximum(result[:, general], result[:, [column]])
    return result
