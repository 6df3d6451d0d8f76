"""Weigh how aligned pictures agree, and say with one score whether they are the same footage.

Looking alike is not enough: a fixed camera looks the same all day, and a caption on any footage.
What moves must move alike. Where nothing moves, the similarity must be close and nearly complete.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shotdex.copies.texture import Agreement

THRESHOLD = 0.5
"""The score from which a match is a copy."""

# This much change, summed over the samples, is enough to tell one moment from another.
_TELLING_CHANGE = 0.08
_MAX_CHANGE_PER_SAMPLE = 0.1


@dataclass(frozen=True)
class Evidence:
    """The fields of `Agreement` over a stretch: `change` and `stir` are sums, the rest means.

    `samples` counts those that are not blank. `area` and `plain` are shares of the smaller picture.
    """

    samples: int
    whole: float
    visible: float
    area: float
    change: float
    motion: float
    stir: float
    speed: float
    plain: float
    crosswise: float

    @classmethod
    def of(cls, agreed: "Agreement", share: float, speed: float = 1.0) -> "Evidence":
        seen = ~(agreed.blank | agreed.query_blank)
        count = max(int(seen.sum()), 1)
        change = agreed.change.clip(max=_MAX_CHANGE_PER_SAMPLE) * ~agreed.query_blank
        return cls(
            samples=int(seen.sum()),
            whole=float(agreed.whole @ seen) / count,
            visible=float(agreed.visible @ seen) / count,
            area=float(agreed.area @ seen) / count * share,
            change=float(change.sum()),
            motion=float(agreed.motion @ change / (change.sum() + 0.005)),
            stir=float(agreed.stir.clip(max=_MAX_CHANGE_PER_SAMPLE).sum()),
            speed=speed,
            crosswise=float(agreed.crosswise @ seen) / count,
            plain=float(agreed.plain @ seen) / count * share,
        )

    @property
    def moving(self) -> float:
        """From 0 to 1: how far there is motion by which to judge."""
        return min(1.0, self.change / _TELLING_CHANGE)

    def score(self) -> float:
        """From 0 to 1, the weakest of the tests that apply."""
        at_rest = min(self.score_as_still(), _margin(self.samples, 7.5, full=12))
        unshared = self.change * (1 - min(max(self.motion, 0.0), 0.5)) + 0.25 * self.stir
        doubt = min(1.0, max(0.0, unshared - 0.001 * self.samples) / (2 * _TELLING_CHANGE))
        return max(self.score_by_motion(), (1 - doubt) * at_rest)

    def score_by_motion(self) -> float:
        luck = 1 / max(self.samples, 1)  # a few samples agree by chance more easily
        # So does motion that had to be played much faster or slower to fit.
        strain = max(0.0, abs(math.log(self.speed)) - 0.2)
        motion = self.motion - 1.2 * luck - 0.3 * strain
        # A clean copy of lively footage repeats its motion closely; another gesture does not.
        clean = min(max(0.0, self.whole - 0.75) / 0.2, 1.0) * min(self.change * luck / 0.06, 1.0)
        # A logo on a plain ground is anyone's, but not an animation that is the same throughout.
        animated = min(self.visible - 0.7, motion - 0.55, self.change / 2 - 0.1) / 0.1
        area = self.area + self.plain * min(max(animated, 0.0), 1.0)
        # Any two discs are alike. What is mostly plain, or agrees roughly, must change more.
        bareness = self.plain / max(self.plain + self.area, 1e-6)
        distrust = 25 * max(0.0, bareness - 0.35) + 15 * max(0.0, 0.85 - self.visible)
        telling = _TELLING_CHANGE * min(4.0, 1 + distrust)
        return min(1.0, self.change / telling) * min(
            _margin(self.visible - 0.6 * luck + 0.4 * max(0.0, motion - 0.6), 0.62),
            _margin(motion, 0.48 + 0.15 * clean),
            _margin(area - 0.4 * luck, 0.18, full=0.5),
            _margin(self.samples, 3.5, full=9),
            _margin(self.crosswise, 0.42, full=0.7),
        )

    def score_as_still(self) -> float:
        return min(
            _margin(self.visible, 0.88),
            _margin(self.whole, 0.64),
            _margin(self.area, 0.33, 0.7),
            _margin(self.crosswise, 0.52, full=0.8),  # any two lines of text agree downwards
        )


def score_of_sound(peaks: int) -> float:
    """From the number of moments at which landmarks agree."""
    return _margin(peaks, 14, full=60)


def _margin(value: float, needed: float, full: float = 1.0) -> float:
    """`THRESHOLD` at what is `needed` and 1 when `full`, falling as steeply below."""
    if value >= needed:
        return min(1.0, THRESHOLD + (1 - THRESHOLD) * (value - needed) / (full - needed))
    return max(0.0, THRESHOLD * (1 - (needed - value) / min(needed, full - needed)))
