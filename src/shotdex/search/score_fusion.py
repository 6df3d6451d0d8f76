"""Put text and pictures on one scale, and join them.

A query either describes what is shown or quotes what is said, so the two are rival explanations
and a hit scores by the better one. On this scale an unrelated picture is about -1, the best of
a few thousand unrelated ones 1, and above 2 most pictures show the query. One word found in a
text counts 2, a sentence found word for word 8 or more, and a part of the query far less.
"""

from typing import NamedTuple

import numpy as np

from shotdex.search.scoring import HUBNESS_WEIGHT

# The spread of a sentence's cosines with pictures, in image-text models.
_PICTURE_UNIT = 0.025
_UNRELATED, _FITTING = -1.0, 1.5
# How much a fitting picture adds to a match in the text, and how softly the rivals are joined.
_PICTURE_SHARE, _SOFTNESS = 0.3, 0.3
_TYPICAL_COSINE = 0.35
_OF_SOURCE = {"description": -0.5, "screen-text": -0.3}


class Similarity(NamedTuple):
    """How a window of text is like a query.

    `coverage` is the share of the query's words that it has, weighted by their rarity, and
    `matched` their number. `run` is how many words follow each other in both.
    """

    source: str
    coverage: float
    matched: float
    run: float
    run_share: float
    cosine: float | None

    def by_words(self) -> float:
        several = 0.7 * min(max(self.matched - 1, 0), 5) * self.coverage
        in_order = min(max(self.run - 1, 0), 8) * self.run_share
        fitting = 3 * max((self.cosine or 0) - _TYPICAL_COSINE, 0)
        return 4 * self.coverage - 2 + several + in_order + fitting

    def by_embedding(self) -> float:
        return -np.inf if self.cosine is None else 10 * (self.cosine - 0.52)

    def is_telling(self) -> bool:
        """Whether it is more than a chance word."""
        return self.score() > 0

    def score(self) -> float:
        return max(self.by_words(), self.by_embedding()) + _OF_SOURCE.get(self.source, 0.0)


class Scale(NamedTuple):
    """Where the common scale lies among a query's picture scores."""

    zero: float = 0.0
    unit: float = _PICTURE_UNIT

    @classmethod
    def of(cls, hubness: np.ndarray, hubness_weight: float = HUBNESS_WEIGHT) -> "Scale":
        """For words alone: zero is a picture's similarity to the nearest generic sentences."""
        return cls((1 - hubness_weight) * float(hubness.mean()) if len(hubness) else 0.0)

    def lead(self, picture: float, text_score: float) -> float:
        """By how much the text explains a hit better than its picture, which may be -inf."""
        seen = self._seen(picture)
        return text_score + _PICTURE_SHARE * max(seen, _UNRELATED) - seen

    def fused(self, picture: float, text_score: float) -> float:
        """A picture score, raised by a match in the text."""
        lift = _SOFTNESS * float(np.logaddexp(0, self.lead(picture, text_score) / _SOFTNESS))
        if not np.isfinite(picture):
            return self.zero + self.unit * (_UNRELATED + self.lead(picture, text_score))
        return picture + self.unit * lift

    def shows(self, picture: float) -> bool:
        """Whether a picture is evidence of its own."""
        return self._seen(picture) > _FITTING

    def _seen(self, picture: float) -> float:
        return (picture - self.zero) / self.unit if np.isfinite(picture) else _UNRELATED


# Words with examples are scored in standard deviations.
STANDARDISED = Scale(1.0, 1.0)
