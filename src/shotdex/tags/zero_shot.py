"""Score pictures for concepts from their words alone.

Two scores are needed. Ranking is best done against the library: its mean is taken off, and each
picture is blended with its nearest neighbours. But that score cannot tell a library of cats from
one without any, so whether a concept is there at all is judged from the picture by itself.
"""

import numpy as np

from shotdex.indexes.arrays import in_blocks, spread_rows, unit
from shotdex.models.concepts import ConceptVectors

# Directions in which the general concepts vary this many times the average are damped.
_DAMPED_VARIANCE = 15.0
_CENTRING, _FEW_PICTURES = 0.8, 20
_ANCHORS, _NEIGHBOURS, _NEIGHBOUR_SHARE, _ROUNDS = 2048, 20, 0.35, 3
# Neighbours are weighted by exp(cosine / warmth). One less alike than `_ALIKE` counts for little,
# and one above `_SAME` is the picture itself.
_WARMTH, _ALIKE, _SAME = 0.07, 0.25, 0.995
# Even odds at this many deviations above a picture's scores for the general concepts.
_EVEN_ODDS, _LOG_ODDS_PER_DEVIATION = 3.5, 1.25
# A broad concept, such as a person, lies near the mean of all, and so stands out less when present.
_BREADTH_WEIGHT = 2.3


class ZeroShotScorer:
    """`library` is the (keyframes, dimensions) that pictures are ranked against."""

    def __init__(self, concepts: ConceptVectors, library: np.ndarray, neighbours: bool = True):
        # What many concepts share, such as being an animal, says little about any one of them.
        _, lengths, axes = np.linalg.svd(concepts.general, full_matrices=False)
        variances = lengths**2 / (np.square(lengths).sum() / axes.shape[1])
        shrinkage = 1 - (1 + variances / _DAMPED_VARIANCE) ** -0.5
        self._whitening = np.eye(axes.shape[1], dtype=np.float32) - axes.T * shrinkage @ axes
        asked, general = (vectors @ self._whitening for vectors in concepts)
        self.asked, self.general = unit(asked), unit(general)
        usual = np.median(np.linalg.norm(general, axis=1))
        self._breadth = np.log(usual / np.linalg.norm(asked, axis=1)).clip(-0.5, 0.35)

        sample = unit(library[spread_rows(len(library), _ANCHORS)])
        self.centre = _CENTRING * sample.sum(axis=0) / (len(sample) + _FEW_PICTURES)
        self._anchors = self._placed(sample if neighbours else sample[:0])
        own = self._anchor_scores = self._anchors @ self.asked.T
        weights = self._neighbour_weights(self._anchors)
        for _ in range(_ROUNDS - 1):
            self._anchor_scores = self._blended(own, weights)

    def ranking_scores(self, vectors: np.ndarray) -> np.ndarray:
        """(pictures, concepts), on the scale of cosines."""

        def scores(block: np.ndarray) -> np.ndarray:
            placed = self._placed(unit(block))
            return self._blended(placed @ self.asked.T, self._neighbour_weights(placed))

        return in_blocks(scores, vectors)

    def log_odds(self, vectors: np.ndarray) -> np.ndarray:
        """(pictures, concepts), whatever else the library holds."""
        asked, general = (self._whitening @ side.T for side in (self.asked, self.general))

        def odds(block: np.ndarray) -> np.ndarray:
            usual = block @ general
            above = block @ asked - usual.mean(axis=1, keepdims=True)
            deviations = above / np.maximum(usual.std(axis=1, keepdims=True), 1e-9)
            return (
                _LOG_ODDS_PER_DEVIATION * (deviations - _EVEN_ODDS)
                + _BREADTH_WEIGHT * self._breadth
            )

        return in_blocks(odds, vectors)

    def _placed(self, vectors: np.ndarray) -> np.ndarray:
        return unit((vectors - self.centre) @ self._whitening)

    def _neighbour_weights(self, placed: np.ndarray) -> np.ndarray:
        """(pictures, anchors); what a row lacks of 1 is the picture's own weight."""
        cosines = placed @ self._anchors.T
        cosines[cosines > _SAME] = -1
        weights = np.exp((cosines - _ALIKE) / _WARMTH)
        if len(self._anchors) > _NEIGHBOURS:
            weights *= cosines >= np.partition(cosines, -_NEIGHBOURS)[:, [-_NEIGHBOURS]]
        return _NEIGHBOUR_SHARE * weights / (weights.sum(axis=1, keepdims=True) + 1)

    def _blended(self, own: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return own * (1 - weights.sum(axis=1, keepdims=True)) + weights @ self._anchor_scores


def in_order_of(ranking: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Deal out each column of `values` again, the highest to the row that ranks highest."""
    dealt = np.empty(values.shape[::-1], values.dtype)
    for column, scores, result in zip(values.T, ranking.T, dealt, strict=True):
        ordered = scores[order := np.argsort(scores)]
        result[order] = np.sort(column)[ordered.searchsorted(ordered, "right") - 1]  # keeps ties
    return dealt.T
