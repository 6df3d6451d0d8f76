"""Keyframes' features, and how they are pooled for each item."""

import math
from typing import NamedTuple

import numpy as np

# In log odds: the temperature of log-mean-exp pooling, and the most that it takes off the best.
_SOFTNESS, _MOST_DOUBT = 0.6, 1.2


class Footage(NamedTuple):
    """Arrays with a row a keyframe; `item_of` says which of `items` items each belongs to.

    `colours` matter only when there are examples, and may have no columns.
    """

    items: int
    item_of: np.ndarray
    vectors: np.ndarray
    colours: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Footage":
        return Footage(self.items, self.item_of[rows], self.vectors[rows], self.colours[rows])

    def mean(self, values: np.ndarray) -> np.ndarray:
        """(items, ...) from (keyframes, ...); zero for an item without keyframes."""
        counts = np.bincount(self.item_of, minlength=self.items).clip(1).astype(np.float32)
        return (self._reduce(np.add, values).T / counts).T

    def pooled(self, log_odds: np.ndarray) -> np.ndarray:
        """The best keyframe's, or minus infinity without one. What shows for a moment is present.

        The best of many may be a fluke, so it counts a little less if few others come near it.
        """
        best = self._reduce(np.maximum, log_odds, -np.inf)
        support = self.mean(np.exp((log_odds - best[self.item_of]) / _SOFTNESS))
        return best + _SOFTNESS * np.log(support.clip(math.exp(-_MOST_DOUBT / _SOFTNESS)))

    def _reduce(self, operation: np.ufunc, values: np.ndarray, empty: float = 0) -> np.ndarray:
        order, starts = _runs(self.item_of)
        result = np.full((self.items, *values.shape[1:]), empty, np.float32)
        result[self.item_of[order[starts]]] = operation.reduceat(values[order], starts)
        return result


def middle_rows(item_of: np.ndarray) -> np.ndarray:
    """The middle keyframe of each item that has any, in the order of the items."""
    order, starts = _runs(item_of)
    return order[(starts + np.append(starts[1:], len(order))) // 2] if len(order) else order


def _runs(item_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(item_of, kind="stable")
    return order, np.flatnonzero(np.diff(item_of[order], prepend=-1))
