"""Small grey frames at a steady rate, from which copy fingerprints are made."""

import math
from typing import NamedTuple

import cv2

from shotdex.media.frame import Frame

PER_SECOND = 3
LONG_SIDE = 192
JPEG_QUALITY = 60


class Sample(NamedTuple):
    time: float
    jpeg: bytes


class Sampler:
    """Keeps the first frame of each step on a grid counted from the start of the video."""

    def __init__(self) -> None:
        self.samples: list[Sample] = []
        self._last_step: int | None = None

    def feed(self, frame: Frame) -> None:
        step = math.floor(frame.time * PER_SECOND + 1e-3)
        if step != self._last_step:
            self._last_step = step
            quality = (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY)
            jpeg = cv2.imencode(".jpg", frame.grey(LONG_SIDE), quality)[1]
            self.samples.append(Sample(frame.time, jpeg.tobytes()))
