"""Turn the class probabilities of each tick into transitions."""

from typing import NamedTuple

import numpy as np

from shotdex.shots.cues import RATE
from shotdex.shots.network import CUT, GRADUAL, STEADY

CUT_PROBABILITY = 0.5
# A gradual transition is a run of ticks above the first figure that reaches the second.
GRADUAL_PROBABILITY, GRADUAL_PEAK = 0.5, 0.85
MERGE_TICKS = 3
EDGE_TICKS = 5
# The new shot starts no earlier than this before a transition ends, however long the black lasts.
LONGEST_LEAD_TICKS = 2 * RATE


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
    def middle(self) -> int:
        return max((self.first + self.last) // 2, self.last - LONGEST_LEAD_TICKS)


def find_spans(probabilities: np.ndarray, blank: np.ndarray) -> list[Span]:
    """One span for each transition, in order; a cut's span is a single tick."""
    change = 1 - probabilities[:, STEADY]
    is_cut = (change > CUT_PROBABILITY) & (probabilities[:, CUT] > probabilities[:, GRADUAL])
    spans = [Span(tick, tick) for tick in np.flatnonzero(is_cut).tolist()]
    spans += [
        run
        for run in _runs((change > GRADUAL_PROBABILITY) & ~is_cut)
        if change[run.first : run.last + 1].max() > GRADUAL_PEAK
    ]
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and _pictures_between(blank, merged[-1].last, span.first) <= MERGE_TICKS:
            merged[-1] = _join(merged[-1], span, probabilities[:, CUT], blank)
        else:
            merged.append(span)
    return merged


def opens_footage(span: Span, blank: np.ndarray) -> bool:
    """Whether this is a fade in, or the end of a blank leader, with no shot before it."""
    return _pictures_between(blank, 0, span.first) <= (EDGE_TICKS if span.last > span.first else 0)


def closes_footage(span: Span, blank: np.ndarray) -> bool:
    following = _pictures_between(blank, span.last, len(blank))
    return following <= (EDGE_TICKS if span.last > span.first else 0)


def _pictures_between(blank: np.ndarray, start: int, end: int) -> int:
    return int(np.count_nonzero(~blank[start:end]))


def _join(a: Span, b: Span, cut: np.ndarray, blank: np.ndarray) -> Span:
    if a.first == a.last and b.first == b.last and not blank[a.last : b.first].any():
        return a if cut[a.first] >= cut[b.first] else b
    return Span(a.first, b.last)


def _runs(mask: np.ndarray) -> list[Span]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return [Span(start, end - 1) for start, end in edges.tolist()]
