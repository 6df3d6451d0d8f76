"""Choose the frames that stand for a shot: more for one that is long or changes."""

import bisect
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from shotdex.media.frame import Frame, sample, shrink
from shotdex.media.jpeg import to_jpeg
from shotdex.shots.stored import Keyframe
from shotdex.shots.tasks import KeyframeSettings

_CANDIDATES_PER_SECOND = 2
# A jump in the picture earns a candidate between the steady ones, so short shots have one too.
_JUMP_LEVELS, _MIN_JUMP_GAP_SECONDS = 18.0, 0.15
_FADE_STEP_SECONDS, _FADE_RATIO = 0.4, 0.87
_BLACK_LEVEL, _FLAT_LEVELS = 24, 12
# This much change of the normalised sketch, summed over a shot, earns one more keyframe.
_CHANGE_PER_KEYFRAME = 1.0


class Candidate(NamedTuple):
    time: float
    jpeg: bytes
    sketch: np.ndarray
    black: bool
    flat: bool


class KeyframePicker:
    """Gathers candidates while decoding, since the shots are known only afterwards."""

    def __init__(self, settings: KeyframeSettings) -> None:
        self._settings = settings
        self._candidates: list[Candidate] = []
        self._step: int | None = None
        self._glance: np.ndarray = np.zeros((9, 16), np.uint8)

    def feed(self, frame: Frame, force: bool = False) -> None:
        step = math.floor(frame.time * _CANDIDATES_PER_SECOND + 1e-3)
        due = force or step != self._step
        if not due and frame.time - self._candidates[-1].time < _MIN_JUMP_GAP_SECONDS:
            return
        glance = cv2.resize(sample(frame.yuv()[0], (32, 18)), (16, 9))
        if due or cv2.norm(glance, self._glance, cv2.NORM_L1) > _JUMP_LEVELS * glance.size:
            self._step, self._glance = step, glance
            self._candidates.append(_candidate(frame.time, frame.rgb(self._settings.size)))

    def pick(self, start: float, end: float, even_black: bool = False) -> list[Keyframe]:
        """Keyframes for the frames with `start <= time < end`; none if all are black."""
        first, last = (
            bisect.bisect_left(self._candidates, time, key=lambda candidate: candidate.time)
            for time in (start, end)
        )
        inside = self._candidates[first:last]
        usable = (
            [candidate for candidate in inside if not (candidate.black or candidate.flat)]
            or [candidate for candidate in inside if not candidate.black]
            or (inside if even_black else [])
        )
        usable = _without_fade(_without_fade(usable)[::-1])[::-1]
        chosen = [_most_typical(run) for run in self._runs(usable)] if usable else []
        return [Keyframe(candidate.time, candidate.jpeg) for candidate in chosen]

    def forget_before(self, time: float) -> None:
        self._candidates[:-1] = [c for c in self._candidates[:-1] if c.time >= time]

    def _runs(self, candidates: list[Candidate]) -> list[list[Candidate]]:
        """Split into stretches that each hold an equal share of time and change."""
        gaps = np.diff([candidate.time for candidate in candidates])
        sketches = np.array([candidate.sketch for candidate in candidates])
        sketches -= sketches.mean(axis=1, keepdims=True)
        sketches /= np.maximum(sketches.std(axis=1, keepdims=True), 8.0)
        change = np.abs(np.diff(sketches, axis=0)).mean(axis=1) / _CHANGE_PER_KEYFRAME
        shares = np.minimum(gaps / self._settings.max_gap + change, gaps / self._settings.min_gap)
        reached = np.concatenate([[0.0], np.cumsum(shares)])
        count = max(1, math.ceil(reached[-1] - 0.1))
        labels = np.minimum((reached * count / max(reached[-1], 1e-9)).astype(int), count - 1)
        edges = [0, *(np.flatnonzero(np.diff(labels)) + 1), len(candidates)]
        return [candidates[a:b] for a, b in pairwise(edges)]


def _candidate(time: float, rgb: np.ndarray) -> Candidate:
    small = shrink(rgb, (48, 36))
    darkest, brightest, _, _ = cv2.minMaxLoc(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY))
    sketch = cv2.resize(small, (12, 9), interpolation=cv2.INTER_AREA).astype(np.float32).ravel()
    # A broadcaster's watermark stays on, near the edge, while the picture is black.
    black = bool(small[6:-6, 6:-6].max() < _BLACK_LEVEL and (small >= _BLACK_LEVEL).mean() < 0.1)
    return Candidate(time, to_jpeg(rgb), sketch, black, brightest - darkest < _FLAT_LEVELS)


def _without_fade(candidates: list[Candidate]) -> list[Candidate]:
    """Drop the leading ones while contrast still climbs: a file's opening fade is no boundary."""
    for number, candidate in enumerate(candidates):
        later = (
            c for c in candidates[number:] if abs(c.time - candidate.time) > _FADE_STEP_SECONDS
        )
        if candidate.sketch.std() >= _FADE_RATIO * next(later, candidates[-1]).sketch.std():
            return candidates[number:]
    return candidates


def _most_typical(run: Sequence[Candidate]) -> Candidate:
    """The one nearest the run's median, which a flash or the end of a fade never is."""
    sketches = np.array([candidate.sketch for candidate in run])
    distance = np.abs(sketches - np.median(sketches, axis=0)).mean(axis=1)
    off_centre = np.abs(np.linspace(-1, 1, len(run)))
    return run[int(np.argmin((distance + 1) * (1 + 0.5 * off_centre)))]
