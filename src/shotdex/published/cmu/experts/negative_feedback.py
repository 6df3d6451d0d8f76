"""Negative pseudo-relevance feedback: an SVM parts the examples from pictures unlike them."""

from collections.abc import Callable

import numpy as np

FEWEST_NEGATIVES = 10
TRADE_OFF = 0.5

# The median distance is taken among so many pictures, evenly spaced through the collection.
_WIDTH_SAMPLE = 1000


def irrelevant(
    to_examples: np.ndarray, to_item: Callable[[int], np.ndarray], count: int, trade_off: float
) -> list[int]:
    """Pick items by maximal marginal irrelevance: unlike the examples, and unlike each other.

    `to_examples` is each item's similarity to the examples, and `to_item(n)` to item n.
    """
    picked: list[int] = []
    to_picked = np.zeros(len(to_examples))
    for _ in range(min(count, len(to_examples))):
        cost = trade_off * to_examples + (1 - trade_off) * to_picked
        cost[picked] = np.inf
        picked.append(int(cost.argmin()))
        to_picked = np.maximum(to_picked, to_item(picked[-1]))
    return picked


class FeatureSpace:
    """A collection's (pictures, size) features, standardised, under a Gaussian kernel."""

    def __init__(self, features: np.ndarray) -> None:
        self._mean, deviation = features.mean(axis=0), features.std(axis=0)
        self._deviation = np.where(deviation > 1e-6, deviation, np.inf).astype(features.dtype)
        self.points = self._standardised(features)
        self._lengths = _squared_lengths(self.points)
        some = self.points[:: -(-len(features) // _WIDTH_SAMPLE)]
        distances = _squared_distances(some, _squared_lengths(some), some)
        apart = distances[np.triu_indices(len(some), 1)]
        apart = apart[apart > 1e-2]  # repeated pictures must not narrow the kernel to nothing
        self.width = float(np.median(apart)) if len(apart) else 1.0

    def scores(self, examples: np.ndarray, trade_off: float = TRADE_OFF) -> np.ndarray:
        """(pictures,) decision values, for the (examples, size) features of a topic."""
        from sklearn.svm import SVC

        positives = self._standardised(examples)
        negatives = irrelevant(
            self._similarities(positives).max(axis=1),
            lambda n: self._similarities(self.points[[n]])[:, 0],
            max(FEWEST_NEGATIVES, len(examples)),
            trade_off,
        )
        training = np.concatenate([positives, self.points[negatives]])
        svm = SVC(C=1, gamma=1 / self.width, class_weight="balanced", tol=1e-3)
        svm.fit(training, np.arange(len(training)) < len(positives))
        # As `decision_function`, but in one matrix product.
        return self._similarities(training[svm.support_]) @ svm.dual_coef_[0] + svm.intercept_

    def _standardised(self, features: np.ndarray) -> np.ndarray:
        return (features - self._mean) / self._deviation

    def _similarities(self, others: np.ndarray) -> np.ndarray:
        return np.exp(-_squared_distances(self.points, self._lengths, others) / self.width)


def _squared_lengths(points: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", points, points)


def _squared_distances(points: np.ndarray, lengths: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.maximum(lengths[:, None] - 2 * (points @ others.T) + _squared_lengths(others), 0)
