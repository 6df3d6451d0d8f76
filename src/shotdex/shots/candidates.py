"""Gather the frames that may become keyframes, each with the small copies that it is judged by."""

import bisect
import math
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

import cv2
import numpy as np

from shotdex.media.frame import Frame, sample, shrink
from shotdex.media.jpeg import to_jpeg
from shotdex.shots import exposure, slides
from shotdex.shots.novelty import glimpse, is_distinct_part, new_pixels

# A jump in the picture earns a candidate between the steady ones, so short shots have one too.
_JUMP_LEVELS, _MIN_JUMP_GAP_SECONDS = 18.0, 0.15
_FLAT_LEVELS = 12
_TIMES_LARGER, _EARLIER_SECONDS, _SAME_VIEW_LEVELS = 2, 4.0, 30
_time = attrgetter("time")


class Candidate(NamedTuple):
    """`step` is the change since the candidate before, which came at about `since`.

    A dim frame's pictures are brightened, but `contrast` is as it was shot. One that may become a
    close-up also has a `larger` JPEG.
    """

    time: float
    since: float
    jpeg: bytes
    glimpse: np.ndarray
    sketch: np.ndarray
    step: np.ndarray
    contrast: float
    black: bool
    flat: bool
    larger: bytes | None = None


class Candidates:
    """They are gathered while decoding, since the shots are known only afterwards."""

    def __init__(self, size: int) -> None:
        self.reached = -math.inf
        self._size = size
        self._kept: list[Candidate] = []
        self._tick: int | None = None
        self._glance: np.ndarray = np.zeros((9, 16), np.uint8)
        self._first_passed: float | None = None
        self._steps = slides.Steps()

    def feed(self, frame: Frame, force: bool = False) -> None:
        self.reached = frame.time + frame.duration
        if self._first_passed is None:
            self._first_passed = frame.time
        tick = math.floor(frame.time * slides.PER_SECOND + 1e-3)
        due = force or tick != self._tick
        if not due and frame.time - self._kept[-1].time < _MIN_JUMP_GAP_SECONDS:
            return
        glance = cv2.resize(sample(frame.yuv()[0], (32, 18)), (16, 9))
        if due or cv2.norm(glance, self._glance, cv2.NORM_L1) > _JUMP_LEVELS * glance.size:
            self._kept.append(self._candidate(frame, (self._first_passed + frame.time) / 2))
            self._tick, self._glance, self._first_passed = tick, glance, None

    def between(self, start: float, end: float) -> list[Candidate]:
        """Those with `start <= time < end`."""
        first, last = (bisect.bisect_left(self._kept, time, key=_time) for time in (start, end))
        return self._kept[first:last]

    def at(self, times: Iterable[float]) -> Iterator[Candidate]:
        """The one on screen at each of the times, but for those beyond either end."""
        for time in times:
            if self._kept and self._kept[0].time <= time <= self._kept[-1].time:
                yield self._kept[bisect.bisect(self._kept, time, key=_time) - 1]

    def forget_before(self, time: float) -> None:
        self._kept[:-1] = [c for c in self._kept[:-1] if c.time >= time]

    def _candidate(self, frame: Frame, since: float) -> Candidate:
        rgb = frame.rgb(self._size)
        if exposure.is_black(small := glimpse(rgb)):
            shadows = cv2.cvtColor(frame.below_black(self._size), cv2.COLOR_GRAY2RGB)
            if not exposure.is_black(glimpse(shadows)):
                rgb, small = shadows, glimpse(shadows)
        black, gain = exposure.is_black(small), exposure.gain(rgb, small)
        if gain > 1:
            rgb = exposure.brightened(rgb, gain)
            small = glimpse(rgb)
        darkest, brightest, _, _ = cv2.minMaxLoc(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY))
        sketch = shrink(small, (12, 9)).astype(np.float32).ravel()
        return Candidate(
            frame.time,
            round(since, 3),
            to_jpeg(rgb),
            small,
            sketch,
            self._steps.to(frame.grey(slides.LONG_SIDE), gain),
            float(sketch.std()) / gain,
            black,
            brightest - darkest < _FLAT_LEVELS,
            self._larger(frame, small, gain) if max(rgb.shape) == self._size else None,
        )

    def _larger(self, frame: Frame, small: np.ndarray, gain: float) -> bytes | None:
        """It costs as much as all the rest, so it is made only if a part of the view is new."""
        earlier = [candidate.glimpse for candidate in self.at([frame.time - _EARLIER_SECONDS])]
        if not earlier or np.median(cv2.absdiff(small, earlier[0])) > _SAME_VIEW_LEVELS:
            return None
        if not is_distinct_part(new_pixels(small, earlier)):
            return None
        return to_jpeg(exposure.brightened(frame.rgb(_TIMES_LARGER * self._size), gain))
