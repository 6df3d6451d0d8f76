"""Read a query in overlapping windows, so that memory does not grow with its length."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from shotdex.copies.footage import Footage, Timed, held
from shotdex.copies.landmarks import RATE, query_pairs
from shotdex.media.audio import read_sound
from shotdex.media.decode import frames
from shotdex.media.info import MediaInfo
from shotdex.shots.samples import stretched

# Five times as many frames as the library keeps, so that one is close to each of its samples;
# and larger, so that an inset still has some detail.
FRAMES_PER_SECOND, _LONG_SIDE = 15, 320
# The overlap is as long as the shortest copy that we promise to find.
_WINDOW_SECONDS, _OVERLAP_SECONDS, _SHORTEST_TAIL_SECONDS = 27.0, 3.0, 6.0
_SOUND_WINDOW_SECONDS = 60.0


def query_frames(path: Path, info: MediaInfo) -> Iterator[Timed]:
    last_step = None
    for frame in frames(path, info, -math.inf):
        if (step := math.floor(frame.time * FRAMES_PER_SECOND + 1e-3)) != last_step:
            last_step = step
            yield frame.time, stretched(frame.grey(_LONG_SIDE))


def picture_windows(timed: Iterable[Timed], duration: float) -> Iterator[Footage]:
    waiting: list[Timed] = []
    for frame in held(timed, -math.inf, duration):
        waiting.append(frame)
        if frame[0] > (end := waiting[0][0] + _WINDOW_SECONDS) + _SHORTEST_TAIL_SECONDS:
            yield Footage.of(each for each in waiting if each[0] <= end)
            waiting = [each for each in waiting if each[0] > end - _OVERLAP_SECONDS]
    if waiting:
        yield Footage.of(waiting)


def sound_windows(path: Path, info: MediaInfo) -> Iterator[tuple[float, np.ndarray]]:
    """Each window's start, and the pairs of peaks in it."""
    for start in np.arange(
        0, info.duration if info.has_sound else 0, _SOUND_WINDOW_SECONDS
    ).tolist():
        end = min(start + _SOUND_WINDOW_SECONDS + _OVERLAP_SECONDS, info.duration)
        yield start, query_pairs(read_sound(path, info, RATE, start, end))
