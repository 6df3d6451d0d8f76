"""What a method says of each document and subject."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

# For each subject's name, its ranking as (document id, score, assigned). The first row may go on
# with the subject's telling terms, by which the command picks a passage to quote.
Answer = dict[str, list[tuple]]


class Verdicts(NamedTuple):
    """Arrays of (documents, subjects). `clues` has each subject's telling terms, with weights."""

    scores: np.ndarray
    assigned: np.ndarray
    clues: Sequence[Mapping[str, float]]

    def ranking(self, subject: int, assigned_only: bool = False) -> list[int]:
        """Documents from best to worst; ties keep their order."""
        order = np.argsort(-self.scores[:, subject], kind="stable")
        return (order[self.assigned[order, subject]] if assigned_only else order).tolist()

    def answer(self, ids: Sequence[str], names: Sequence[str], depth: int) -> Answer:
        """The best `depth` documents of each subject, and any others that are assigned."""
        return {
            name: [
                (ids[row], float(self.scores[row, column]), bool(self.assigned[row, column]))
                + (self.clues[column],) * (rank == 0)
                for rank, row in enumerate(self.ranking(column))
                if rank < depth or self.assigned[row, column]
            ]
            for column, name in enumerate(names)
        }

    @classmethod
    def of(cls, answer: Answer, ids: Sequence[str], names: Sequence[str]) -> "Verdicts":
        """The inverse of `answer`. A document that is not listed scores zero."""
        rows, shape = {name: row for row, name in enumerate(ids)}, (len(ids), len(names))
        scores, assigned, clues = np.zeros(shape), np.zeros(shape, bool), list[dict]()
        for column, name in enumerate(names):
            clues.append({})
            for document, score, is_assigned, *terms in answer.get(name, ()):
                scores[rows[document], column] = score
                assigned[rows[document], column] = is_assigned
                clues[-1].update(*terms)
        return cls(scores, assigned, clues)
