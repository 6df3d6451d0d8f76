"""Turn a classifier's scores into log odds, from as little as one positive example."""

from typing import NamedTuple

import numpy as np

from shotdex.indexes.arrays import probability
from shotdex.tags.labelling import NEGATIVE, POSITIVE

# The gap is how far a concept's positives score above the library. With few, it is taken to be
# nearer the usual one.
_USUAL_GAP, _LEAST_GAP, _USUAL_COUNT = 0.45, 0.2, 2
_EVEN_ODDS_SHARE, _LOG_ODDS_PER_GAP = 0.8, 7.0
# A library may be full of a concept, so its median counts as background only up to this score.
_HIGHEST_BACKGROUND = 0.25
# How far, in log odds, labels of both kinds are expected to move the threshold.
_SHIFT_DEVIATION = 1.0


class Scaling(NamedTuple):
    """For each concept, the line from scores to log odds."""

    slopes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(cls, library: np.ndarray, held_out: np.ndarray, verdicts: np.ndarray) -> "Scaling":
        """To the scores of a sample of the library, and the examples' leave-one-out scores."""
        positive, negative = verdicts == POSITIVE, verdicts == NEGATIVE
        background = np.median(library, axis=0).clip(max=_HIGHEST_BACKGROUND)
        gaps = ((held_out - background) * positive).sum(axis=0) + _USUAL_COUNT * _USUAL_GAP
        gap = (gaps / (positive.sum(axis=0) + _USUAL_COUNT)).clip(_LEAST_GAP).astype(np.float32)
        slopes = _LOG_ODDS_PER_GAP / gap
        offsets = -slopes * background - _LOG_ODDS_PER_GAP * _EVEN_ODDS_SHARE
        judged = (positive | negative) & negative.any(axis=0)
        shift = _likeliest_shift(slopes * held_out + offsets, positive, judged)
        return cls(slopes, offsets + shift)

    def log_odds(self, scores: np.ndarray) -> np.ndarray:
        return self.slopes * scores + self.offsets


def _likeliest_shift(log_odds: np.ndarray, positive: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """For each concept, by bisection of the posterior's gradient."""
    shift = np.zeros_like(log_odds[0])
    for halvings in range(14):
        surplus = ((probability(log_odds + shift) - positive) * judged).sum(axis=0)
        shift -= np.sign(surplus + shift / _SHIFT_DEVIATION**2) * 4 / 2**halvings
    return shift
