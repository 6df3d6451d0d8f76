"""What a query has been found to share with one video so far."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from shotdex.copies.evidence import THRESHOLD
from shotdex.copies.spans import Span

# Sound that agrees takes away this much of the doubt that the pictures leave.
_SOUND_SHARE = 0.25
_LEAST_SCORE = 0.2


@dataclass
class MatchState:
    """`lookalikes` counts the times that its scene was recognised, but not the moment."""

    heard: list[Span] = field(default_factory=list)
    seen: list[Span] = field(default_factory=list)
    lookalikes: int = 0

    def supported(self, span: Span) -> Span:
        """What the pictures showed, with the support of sound that agrees."""
        if span.heard:
            return span
        with_sound = span.score + _SOUND_SHARE * (1 - span.score)
        if with_sound >= THRESHOLD and any(
            span.shared_seconds(heard) > 1 and span.in_line_with(heard) for heard in self.heard
        ):
            return replace(span, score=with_sound, heard=True)
        return span

    def add(self, span: Span) -> None:
        if span.score >= _LEAST_SCORE:
            self.seen.append(span)

    def copies(self, start: float = -math.inf, end: float = math.inf) -> list[Span]:
        """Those that touch this stretch of the query."""
        touching = (s for s in self.seen if s.query_end >= start and s.query_start <= end)
        return [span for span in touching if span.is_copy]

    def covered_seconds(self, start: float, end: float) -> float:
        moments = np.arange(start, end, 0.1)
        covered = np.zeros(len(moments), bool)
        for span in self.copies(start, end):
            covered |= (moments >= span.query_start) & (moments <= span.query_end)
        return 0.1 * float(covered.sum())

    def fit_at(self, moment: float) -> float:
        """How closely the best copy fits the query at this moment."""
        return max((s.seen.whole for s in self.copies(moment, moment) if s.seen), default=0.0)

    def gap_around(self, moment: float) -> tuple[float, float]:
        """The stretch between the copies on either side; everything, if one covers the moment."""
        copies = [] if self.copies(moment, moment) else self.copies()
        return (
            max((s.query_end for s in copies if s.query_end < moment), default=-math.inf),
            min((s.query_start for s in copies if s.query_start > moment), default=math.inf),
        )

    def heard_during(self, start: float, end: float) -> list[Span]:
        """The two strongest, cut to the stretch: looped music matches itself at many offsets."""
        during = (s for s in self.heard if min(s.query_end, end) - max(s.query_start, start) > 1)
        cut = (s.cut(max(s.query_start, start), min(s.query_end, end)) for s in during)
        return sorted(cut, key=lambda span: -span.score * span.length)[:2]
