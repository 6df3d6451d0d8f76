"""The common scale of all evidence for a hit, and the chance that the hit is right.

On it an unrelated picture is about -1, a hit at 1 is as likely right as wrong, and one at 2.5 is
right nine times in ten. Where a picture model's cosines lie on it is fitted to its calibration.
"""

from typing import NamedTuple, TypeVar

import numpy as np

from shotdex.indexes.arrays import probability
from shotdex.models.calibration import Calibration
from shotdex.search.scoring import hubness_of

T = TypeVar("T", float, np.ndarray)

LIKELY = 0.5
UNRELATED, EVEN_CHANCE = -1.0, 1.0

_LOG_ODDS_PER_UNIT = 1.6
# People ask for what is there a little more often than for what is not.
_PRIOR_LOG_ODDS = 0.25
# With less, hubs would pass for right; with more, nothing that is generic would.
_HUBNESS_WEIGHT = 0.5


class Scale(NamedTuple):
    """Where the common scale lies among some scores."""

    zero: float = 0.0
    unit: float = 1.0

    @classmethod
    def fitted(cls, right: np.ndarray, wrong: np.ndarray) -> "Scale":
        """By linear discriminant analysis of the scores of right and of wrong hits."""
        gap, variance = right.mean() - wrong.mean(), (right.var() + wrong.var()) / 2
        unit = float(_LOG_ODDS_PER_UNIT * max(variance, 1e-9) / max(gap, 1e-3))
        halfway = float(right.mean() + wrong.mean()) / 2
        return cls(halfway - unit * (EVEN_CHANCE + _PRIOR_LOG_ODDS / _LOG_ODDS_PER_UNIT), unit)

    def values(self, scores: T) -> T:
        return (scores - self.zero) / self.unit

    def weighing(self, hubness_weight: float, hubness: float) -> "Scale":
        """For scores that take off this much of a hubness that is typical of the library."""
        return self._replace(zero=self.zero + (_HUBNESS_WEIGHT - hubness_weight) * hubness)


def chance(values: np.ndarray | float) -> np.ndarray:
    """For values on the common scale."""
    return probability(_LOG_ODDS_PER_UNIT * (values - EVEN_CHANCE))


def scale_of_words(calibration: Calibration) -> Scale:
    """A caption's right hit is its own picture, and its wrong hit the best of the others."""
    pictures = calibration.pictures
    penalties = _HUBNESS_WEIGHT * hubness_of(pictures, calibration.generic)
    return _own_against_others(calibration.captions @ pictures.T - penalties)


def scale_of_examples(calibration: Calibration) -> Scale:
    return _own_against_others(calibration.views[:, None] @ calibration.pictures.T)


def _own_against_others(scores: np.ndarray) -> Scale:
    """`scores` is (the picture that a query belongs to, its queries, the picture found)."""
    is_own = np.eye(len(scores), dtype=bool)[:, None]
    right, wrong = (np.where(side, scores, -np.inf).max(axis=2) for side in (is_own, ~is_own))
    return Scale.fitted(right, wrong)
