"""Put the ends of a span, which samples tell only to a sixth of a second, where they belong."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from shotdex.copies.spans import Span
from shotdex.media.info import MediaInfo

if TYPE_CHECKING:
    from shotdex.copies.footage import Footage

# How far an end may move to a cut, and to the end of a file.
_CUT_SECONDS, _FILE_SECONDS = 0.3, 0.4
# A cut changes the grey levels by this much on average, and by this many times the steps around it.
_LEAST_STEP, _LEAST_RATIO = 12, 2.5
_LONGEST_STEP_SECONDS = 0.2


class HardCut(NamedTuple):
    """The last frame that was seen of one shot ends at `end`; the first of the next `start`s."""

    end: float
    start: float


def hard_cuts(window: "Footage", frame_rate: float) -> list[HardCut]:
    """Samples are too far apart to show any."""
    import numpy as np

    steps = abs(np.diff(window.pictures[:, ::8, ::8].astype(np.int16), axis=0)).mean(axis=(1, 2))
    cuts = []
    for at in np.flatnonzero(steps > _LEAST_STEP):
        before, after = window.times[at : at + 2].tolist()
        stands_out = steps[at] > _LEAST_RATIO * np.median(steps[max(at - 3, 0) : at + 4])
        if stands_out and after - before < _LONGEST_STEP_SECONDS:
            cuts.append(HardCut(min(after, before + 1 / (frame_rate or 1)), after))
    return cuts


def at_cuts(span: Span, cuts: Sequence[HardCut]) -> Span:
    """Or it would begin or end with a few frames of another shot."""

    def nearest(time: float, choices: list[float]) -> float:
        best = min(choices, key=lambda choice: abs(choice - time), default=time)
        return best if abs(best - time) < min(_CUT_SECONDS, span.length / 4) else time

    return span.cut(
        nearest(span.query_start, [cut.start for cut in cuts]),
        nearest(span.query_end, [cut.end for cut in cuts]),
    )


def fitted(span: Span, query: MediaInfo, video: MediaInfo) -> Span:
    """Keep a span inside both files, and take it to their ends if it stops a sample short."""
    if video.kind == "still":
        span = replace(span, start=0.0, end=0.0)
    if not span.length:  # a still picture matches one frame, or all that show it
        frame = 1 / video.frame_rate if video.frame_rate else 0
        end = max(span.end, span.start + frame)
        return replace(span, end=min(end, video.duration) if span.start < video.duration else end)
    first, last = 0.0, query.duration
    if span.speed:
        first = max(first, span.query_start - span.start / span.speed)
        last = min(last, span.query_end + (video.duration - span.end) / span.speed)
    span = span.cut(
        first if span.query_start < first + _FILE_SECONDS else span.query_start,
        last if span.query_end > last - _FILE_SECONDS else span.query_end,
    )
    return replace(span, start=max(0.0, span.start))  # rounding may give -0.0
