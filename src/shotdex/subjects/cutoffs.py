"""Decide which of a ranking's entries are assigned."""

from typing import Literal

import numpy as np

Limit = int | Literal["none", "auto"]
Direction = Literal["subject", "document"]

# A score that equals the threshold stays, whatever the rounding.
_TOLERANCE = 1e-9


def automatic_threshold(scores: np.ndarray) -> float:
    """The mean, and 2/n of the way from there to the highest of the n scores."""
    return float(scores.mean() + 2 * (scores.max() - scores.mean()) / len(scores))


def cut_off(scores: np.ndarray, limit: Limit, per: Direction = "subject") -> np.ndarray:
    """(documents, subjects) booleans, limited for each `per`. A score of 0 is no match."""
    kept = scores > 0
    rankings, marks = (scores.T, kept.T) if per == "subject" else (scores, kept)
    for ranking, mark in zip(rankings, marks, strict=True):
        if isinstance(limit, int):
            mark[np.argsort(-ranking, kind="stable")[limit:]] = False
        elif limit == "auto" and mark.any():
            mark &= ranking >= automatic_threshold(ranking[mark]) - _TOLERANCE
    return kept
