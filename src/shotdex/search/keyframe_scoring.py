"""One query's scores for a library's keyframes, and the best of them.

In a small library every keyframe is scored. In a large one an ANN index gives a shortlist, and
only that is scored, by the same formula.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shotdex.indexes.approximate import shortlist_length
from shotdex.search.index import SearchIndex
from shotdex.search.scoring import Weights, deviation, example_scores, standardised

# In standard deviations of the query's scores, for each deviation of similarity.
EXCLUSION_WEIGHT = 0.6
WRONG_WEIGHT = 0.25

_LEAST_FOR_AN_EXAMPLE = 500


class Query(NamedTuple):
    """`examples` and `wrong` have a (keyframes, dimensions) array for each example or shot.

    `excluded` has the vector of each thing that is not wanted.
    """

    sentence: np.ndarray | None
    examples: Sequence[np.ndarray] = ()
    excluded: Sequence[np.ndarray] = ()
    wrong: Sequence[np.ndarray] = ()
    weights: Weights = Weights()


class _Similarity(NamedTuple):
    """Arrays with an entry a keyframe. `sought` is to the words, then the examples, if any."""

    sought: list[np.ndarray]
    excluded: list[np.ndarray]
    wrong: list[np.ndarray]


class Scores:
    """`spread` is the standard deviation of the scores over the library, which is not empty."""

    def __init__(self, index: SearchIndex, query: Query) -> None:
        if (wanted := query.sentence) is not None:
            # Only what sets them apart counts: in "animal -cat", being an animal costs nothing.
            query = query._replace(excluded=[e - (e @ wanted) * wanted for e in query.excluded])
        self._index, self.query = index, query
        self._usual = self._similarity(None)
        self._sought_spread = float(self._sought(self._usual).std())
        self._of_sample = self._joined(self._usual)
        self.spread = float(self._of_sample.std())

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        return (
            self._joined(self._similarity(rows)) if self._index.is_large else self._of_sample[rows]
        )

    def leading(
        self, count: int, sure: int, allowed: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Sorted rows, among which are the best of the `count` best shots, and their scores.

        In a large library the first `sure` are all but exact. `allowed` is a mask of keyframes.
        """
        length, total = max(shortlist_length(sure), count), len(self._index.shots)
        available = total if allowed is None else int(np.count_nonzero(allowed))
        while self._index.is_large and available > length:
            rows = self.shortlist(length, allowed)
            if len(np.unique(self._index.shots[rows])) >= count:
                return rows, self[rows]
            length *= 4  # long shots have filled the list with their keyframes
        rows = np.arange(total) if allowed is None else np.flatnonzero(allowed)
        return rows, self[rows]

    def by_words(self, rows: np.ndarray) -> np.ndarray:
        """The scores that the words would give without the examples."""
        if self._index.is_large:
            similarity = self._similarity(rows)
        else:  # every keyframe has been scored already
            similarity = _Similarity(*([each[rows] for each in part] for part in self._usual))
        return similarity.sought[0] - self._usual.sought[0].std() * self._penalty(similarity)

    def by_examples(self, rows: np.ndarray) -> np.ndarray:
        """The cosines with the nearest example."""
        return self._index.products(np.concatenate(self.query.examples).T, rows).max(axis=1)

    def shortlist(self, length: int, allowed: np.ndarray | None = None) -> np.ndarray:
        """Sorted rows of a large index that may score best."""
        index, query = self._index, self.query
        of_words, of_examples = self._weights
        found, is_mixed = [], query.examples or query.excluded or query.wrong
        length *= 2 if is_mixed else 1  # one direction only roughly stands for such a query
        seen = np.concatenate(query.examples) if query.examples else np.zeros((1, len(self._away)))
        if len(query.examples) > 1:
            seen = (seen + np.mean([example.mean(axis=0) for example in query.examples], 0)) / 2
        seen = of_examples * seen + self._away
        if query.sentence is not None:
            seen += of_words * query.sentence
            direction = np.append(seen.mean(axis=0), -query.weights.hubness * of_words)
            found.append(index.blend_ann.shortlist(direction[None], length, allowed))
        if is_mixed or np.isfinite(query.weights.margin):
            each = max(length // len(seen), _LEAST_FOR_AN_EXAMPLE)
            found.append(index.vector_ann.shortlist(seen, each, allowed))
        return found[0] if len(found) == 1 else np.union1d(*found)

    def _similarity(self, rows: np.ndarray | None) -> _Similarity:
        index, (sentence, examples, excluded, wrong, weights) = self._index, self.query
        sought = [] if sentence is None else [index.sentence_scores(sentence, weights, rows)]
        groups = [*examples, *(vector[None] for vector in excluded), *wrong]
        nearest = []
        if groups:
            products = index.products(np.concatenate(groups).T, rows)
            edges = np.cumsum([len(group) for group in groups])[:-1]
            nearest = [columns.max(axis=1) for columns in np.split(products, edges, axis=1)]
        sought += [example_scores(nearest[: len(examples)])] if examples else []
        unwanted = nearest[len(examples) :]
        marked = [np.max(unwanted[len(excluded) :], axis=0)] if wrong else []
        return _Similarity(sought, unwanted[: len(excluded)], marked)

    def _sought(self, similarity: _Similarity) -> np.ndarray:
        if len(similarity.sought) == 1:
            return similarity.sought[0]
        return np.mean(list(map(standardised, similarity.sought, self._usual.sought)), axis=0)

    def _joined(self, similarity: _Similarity) -> np.ndarray:
        return self._sought(similarity) - self._sought_spread * self._penalty(similarity)

    def _penalty(self, similarity: _Similarity) -> np.ndarray | float:
        """In standard deviations."""
        return sum(
            weight * np.max(list(map(standardised, own, usual)), axis=0)
            for weight, own, usual in (
                (EXCLUSION_WEIGHT, similarity.excluded, self._usual.excluded),
                (WRONG_WEIGHT, similarity.wrong, self._usual.wrong),
            )
            if own
        )

    @property
    def _weights(self) -> tuple[float, float]:
        """What a unit of similarity to the words, and to the examples, adds to a score."""
        if len(self._usual.sought) == 1:
            return 1.0, 1.0
        return 0.5 / deviation(self._usual.sought[0]), 0.5 / deviation(self._usual.sought[1])

    @cached_property
    def _away(self) -> np.ndarray:
        """The one direction that stands best for the penalties."""
        query, usual = self.query, self._usual
        direction = np.zeros(self._index.vectors.shape[1])
        for vector, similarity in zip(query.excluded, usual.excluded, strict=True):
            direction -= EXCLUSION_WEIGHT * vector / deviation(similarity) / len(query.excluded)
        for similarity in usual.wrong:
            direction -= WRONG_WEIGHT * np.vstack(query.wrong).mean(axis=0) / deviation(similarity)
        return self._sought_spread * direction


def best_keyframes(scores: np.ndarray, shots: np.ndarray, count: int) -> np.ndarray:
    """The best keyframe of each of the `count` best shots, best first. `shots` is sorted."""
    if not len(scores):
        return np.empty(0, np.int64)
    is_first = np.diff(shots, prepend=-1) != 0
    starts = np.flatnonzero(is_first)
    of_shots = np.maximum.reduceat(scores, starts)
    bar = np.partition(of_shots, -min(count, len(of_shots)))[-min(count, len(of_shots))]
    chosen = np.flatnonzero(of_shots >= bar)
    chosen = chosen[np.argsort(-of_shots[chosen], kind="stable")][:count]
    peaks = np.flatnonzero(scores == of_shots[np.cumsum(is_first) - 1])
    return peaks[peaks.searchsorted(starts[chosen])]
