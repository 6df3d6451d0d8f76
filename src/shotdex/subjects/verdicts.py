"""What a method says of each document and subject."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

# For each subject's name, its ranking as (document id, score, assigned).
Answer = dict[str, list[tuple[str, float, bool]]]


class Verdicts(NamedTuple):
    """Arrays of (documents, subjects). `clues` has each subject's telling terms, with weights."""

    scores: np.ndarray
    assigned: np.ndarray
    clues: Sequence[Mapping[str, float]]

    def ranking(self, subject: int, assigned_only: bool = False) -> list[int]:
        """Documents from best to worst; ties keep their order."""
        order = np.argsort(-self.scores[:, subject], kind="stable")
        return (order[self.assigned[order, subject]] if assigned_only else order).tolist()

    def answer(
        self, ids: Sequence[str], names: Sequence[str], depth: int, assigned_only: bool = False
    ) -> Answer:
        """The best `depth` documents of each subject, and any others that are assigned."""
        return {
            name: [
                (ids[row], float(self.scores[row, column]), bool(self.assigned[row, column]))
                for rank, row in enumerate(self.ranking(column, assigned_only))
                if rank < depth or self.assigned[row, column]
            ]
            for column, name in enumerate(names)
        }
