"""Turn the class probabilities of each tick into transitions."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shotdex.shots.cues import RATE
from shotdex.shots.network import ARRIVING, CUT, LEAVING, STEADY

CUT_PROBABILITY = 0.6
# A gradual transition is a run of ticks above the first figure that reaches the second.
GRADUAL_PROBABILITY, GRADUAL_PEAK = 0.5, 0.9
CLEAR_HALF = 0.5
NEAR_TICKS = 3
BRIEF_TICKS = 10
EDGE_TICKS = 5
LONG_TICKS = 4 * RATE


class Transition(NamedTuple):
    """A new shot starts at `time`; frames with `start <= t < end` belong to neither shot.

    `kind` is "cut", "fade" (through a blank picture) or "gradual" (a dissolve or a wipe).
    """

    time: float
    start: float
    end: float
    kind: str


class Span(NamedTuple):
    """The picture changes on arriving at each tick from `first` to `last`."""

    first: int
    last: int

    @property
    def ticks(self) -> slice:
        return slice(self.first, self.last + 1)

    @property
    def length(self) -> int:
        return self.last - self.first


def find_spans(probabilities: np.ndarray, blank: np.ndarray) -> list[Span]:
    """One span for each transition, in order; a cut's span is a single tick."""
    change = 1 - probabilities[:, STEADY]
    abrupt = probabilities[:, CUT] > change / 2
    cuts = [
        run.first + int(probabilities[run.ticks, CUT].argmax())
        for run in _runs(abrupt & (change > CUT_PROBABILITY))
    ]
    gradual = [
        part
        for run in _runs(~abrupt & (change > GRADUAL_PROBABILITY), bridge=NEAR_TICKS)
        for part in _split(run, probabilities[:, ARRIVING] - probabilities[:, LEAVING])
        if change[part.ticks].max() > GRADUAL_PEAK
    ]
    # A brief stir beside a cut is the shot's own motion, unless it is half of a fade.
    gradual = [
        span
        for span in gradual
        if span.length > BRIEF_TICKS or blank[span.ticks].any() or not _beside(span, cuts)
    ]
    return _join_fades(sorted(gradual + [Span(cut, cut) for cut in cuts]), blank)


def shot_start(span: Span, blank: np.ndarray) -> int:
    """The middle of a transition; for a long one, a tick that its far end has no say in."""
    if span.length <= LONG_TICKS:
        return (span.first + span.last + 1) // 2
    recent = span.last - LONG_TICKS
    blanks = np.flatnonzero(blank[recent : span.last])
    return recent + (int(blanks[-1]) + 1 if len(blanks) else LONG_TICKS // 2)


def opens_footage(span: Span, blank: np.ndarray) -> bool:
    """Whether this is a fade in, or the end of a blank leader, with no shot before it."""
    return int(np.count_nonzero(~blank[: span.first])) <= (EDGE_TICKS if span.length else 0)


def closes_footage(span: Span, blank: np.ndarray) -> bool:
    return int(np.count_nonzero(~blank[span.last :])) <= (EDGE_TICKS if span.length else 0)


def _runs(mask: np.ndarray, bridge: int = 0) -> list[Span]:
    """Stretches where `mask` holds, passing over gaps of up to `bridge` ticks."""
    ticks = np.flatnonzero(mask)
    parts = np.split(ticks, np.flatnonzero(np.diff(ticks) > bridge + 1) + 1)
    return [Span(int(part[0]), int(part[-1])) for part in parts if len(part)]


def _split(run: Span, lateness: np.ndarray) -> list[Span]:
    """Part a run wherever one transition is clearly ending and another clearly starts."""
    clear = run.first + np.flatnonzero(np.abs(lateness[run.ticks]) > CLEAR_HALF)
    starts = [run.first]
    for ending, starting in pairwise(clear.tolist()):
        seam = (ending + starting + 1) // 2
        if (
            lateness[ending] > 0 > lateness[starting]
            and min(seam - starts[-1], run.last - seam) > NEAR_TICKS
        ):
            starts.append(seam)
    return [Span(first, after - 1) for first, after in pairwise([*starts, run.last + 1])]


def _beside(span: Span, cuts: list[int]) -> bool:
    return bisect_left(cuts, span.first - NEAR_TICKS) < bisect_right(cuts, span.last + NEAR_TICKS)


def _join_fades(spans: list[Span], blank: np.ndarray) -> list[Span]:
    """Going to a blank picture and coming back from it are one transition."""
    joined: list[Span] = []
    for span in spans:
        since = joined[-1].last if joined else 0
        between = blank[since : span.first]
        through_blank = between.any() and np.count_nonzero(~between) <= NEAR_TICKS
        if joined and (through_blank or span.first <= since):
            joined[-1] = Span(joined[-1].first, max(since, span.last))
        else:
            joined.append(Span(0, span.last) if through_blank else span)
    return joined
