"""Every shot's score for every concept, and the ways of reading them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shotdex.errors import UserError
from shotdex.inputs.names import Name
from shotdex.inputs.ontology import concept_key
from shotdex.methods.part import Part

# A concept is assigned to a shot where its score is above this.
THRESHOLD = 0.5


class Tag(NamedTuple):
    """`video` is a path, and `shot` an id."""

    concept: str
    video: str
    start: float
    end: float
    score: float
    assigned: bool
    shot: str


@dataclass(frozen=True)
class Tags:
    """`scores` is (shots.items, concepts); `notes` are what a user should be told."""

    concepts: Sequence[Name]
    shots: Part
    scores: np.ndarray
    notes: Sequence[str] = ()

    def top_concepts(self, shot: str, count: int | None = None) -> list[Tag]:
        """The concepts assigned to the shot with this id, or its `count` likeliest; best first."""
        if shot not in self.shots.numbers:
            raise UserError(f"the library has no shot {shot!r}")
        item = self.shots.numbers[shot]
        columns = np.flatnonzero(self.scores[item] > (THRESHOLD if count is None else -np.inf))
        columns = columns[np.argsort(-self.scores[item, columns], kind="stable")[:count]].tolist()
        return [self._tag(item, column, self.shots.items[item].file) for column in columns]

    def assigned_shots(self, concept: str) -> set[str]:
        """The ids of the shots that a concept is assigned to."""
        items = np.flatnonzero(self.scores[:, self._column(concept)] > THRESHOLD)
        return {self.shots.items[item].id for item in items}

    def ranking(self, concept: str, above: float = -np.inf) -> Iterator[Tag]:
        """Shots that score `above` this, best first, each under every path of its video."""
        column = self._column(concept)
        items = np.flatnonzero(self.scores[:, column] > above)
        for item in items[np.argsort(-self.scores[items, column], kind="stable")].tolist():
            yield from (self._tag(item, column, path) for path in self._paths[item])

    def _column(self, concept: str) -> int:
        if concept_key(concept) not in self._columns:
            raise UserError(f"{concept!r} is not among the concepts that were scored")
        return self._columns[concept_key(concept)]

    def _tag(self, item: int, column: int, path: str) -> Tag:
        shot, score = self.shots.items[item], float(self.scores[item, column])
        name = self.concepts[column].name
        return Tag(name, path, shot.start, shot.end, score, score > THRESHOLD, shot.id)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {concept_key(concept.name): n for n, concept in enumerate(self.concepts)}

    @cached_property
    def _paths(self) -> dict[int, list[str]]:
        paths = defaultdict(list)
        for path, items in self.shots.files.items():
            for item in items:
                paths[item].append(path)
        return paths
