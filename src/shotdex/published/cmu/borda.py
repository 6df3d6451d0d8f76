"""Weighted Borda fusion, and the other rules that a run may choose in its place.

A rule brings each expert's scores to one scale, and the fused score is their weighted sum. Minus
infinity marks an item that is missing from an expert's list.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from shotdex.search.scoring import min_max

Rule = Literal["borda", "reciprocal-rank", "sum", "product"]

RANK_OFFSET = 60


def ranks(scores: np.ndarray) -> np.ndarray:
    """From 1 for the highest score; ties share their mean rank."""
    _, group, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes - 1) / 2)[group]


def borda(scores: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(scores), 1 - ranks(scores) / len(scores), 0)


def reciprocal_rank(scores: np.ndarray) -> np.ndarray:
    """Scaled so that the first rank scores 1."""
    return np.where(np.isfinite(scores), (RANK_OFFSET + 1) / (RANK_OFFSET + ranks(scores)), 0)


_SCALES: dict[Rule, Callable[[np.ndarray], np.ndarray]] = {
    "borda": borda,
    "reciprocal-rank": reciprocal_rank,
    "sum": min_max,
    "product": lambda scores: np.log(min_max(scores)),
}


def scaled(scores: np.ndarray, rule: Rule) -> np.ndarray:
    """(experts, items), each row on the rule's scale."""
    return np.array([_SCALES[rule](row) for row in scores]).reshape(scores.shape)


def fuse(scores: np.ndarray, weights: np.ndarray, rule: Rule) -> np.ndarray:
    """(items,) from (experts, items). An item stays missing if no weighted expert lists it.

    But to be missing from a list of negative weight speaks for an item.
    """
    listed = np.isfinite(scores[weights != 0]).any(axis=0) | np.isfinite(scores[weights < 0]).any()
    return np.where(listed, (weights[:, None] * scaled(scores, rule)).sum(axis=0), -np.inf)


def rerank(
    scores: np.ndarray, weights: np.ndarray, rule: Rule, first: np.ndarray, count: int
) -> np.ndarray:
    """Like `fuse`, among the `count` best items by `first` and those that tie with the last.

    The other items follow with lower scores, in the order of `first`, and then of their fusion.
    """
    fused = fuse(scores, weights, rule)
    if count >= len(first) or not (rest := first < np.partition(first, -count)[-count]).any():
        return fused
    best = fuse(scores[:, ~rest], weights, rule)
    places = np.argsort(np.lexsort((-fused[rest], -first[rest])))
    following = best[np.isfinite(best)].min(initial=0) - (places + 1) / len(places)
    fused[rest] = np.where(np.isfinite(fused[rest]), following, -np.inf)
    fused[~rest] = best
    return fused
