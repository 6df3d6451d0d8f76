"""Find where one shot ends and the next begins."""

from typing import Any, NamedTuple

import cv2
import numpy as np

VERSION = 1
CONTEXT_SECONDS = 8.0


class Transition(NamedTuple):
    """A new shot starts at `time`; frames with `start <= t < end` belong to neither shot."""

    time: float
    start: float
    end: float
    kind: str


class ShotDetector:
    """Give `feed` every frame in order, then call `finish`."""

    def __init__(self) -> None:
        self._times: list[float] = []
        self._changes: list[float] = []
        self._previous: np.ndarray | None = None

    def feed(self, frame: Any) -> None:
        sample = cv2.resize(frame.yuv()[0], (128, 64))
        small = cv2.resize(sample, (32, 16), interpolation=cv2.INTER_AREA)
        previous = small if self._previous is None else self._previous
        self._changes.append(cv2.norm(small, previous, cv2.NORM_L1) / small.size)
        self._times.append(frame.time)
        self._previous = small

    def finish(self) -> list[Transition]:
        changes = np.pad(self._changes, 2)
        around = np.maximum.reduce([changes[:-4], changes[1:-3], changes[3:-1], changes[4:]])
        cuts = np.flatnonzero(changes[2:-2] > 8 + 1.5 * around)
        return [Transition(t, t, t, "cut") for t in (self._times[i] for i in cuts)]
