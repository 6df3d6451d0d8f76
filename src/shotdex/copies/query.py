"""Read a query in overlapping windows, so that memory does not grow with its length."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from shotdex.copies.fingerprints import regions_between
from shotdex.copies.footage import Footage, Timed, decoded, held
from shotdex.copies.landmarks import RATE, query_pairs, stored_pairs
from shotdex.copies.reference import Reference
from shotdex.copies.views import Views, query_views, stored_views
from shotdex.errors import MediaError
from shotdex.machine import usable_cores
from shotdex.media.audio import read_sound
from shotdex.media.decode import frames
from shotdex.media.frame import Frame
from shotdex.media.info import MediaInfo
from shotdex.shots.samples import stretched

# Five times as many frames as the library keeps, so that one is close to each of its samples;
# and larger, so that an inset still has some detail.
_FRAMES_PER_SECOND, _LONG_SIDE = 15, 320
_FINEST_RATE = 31
# The overlap is as long as the shortest copy that we promise to find.
_WINDOW_SECONDS, _OVERLAP_SECONDS, _SHORTEST_TAIL_SECONDS = 27.0, 3.0, 6.0
_SOUND_WINDOW_SECONDS = 60.0
# Small pictures in colour are kept of this window and of those that are read ahead.
_COLOUR_SECONDS, _COLOUR_SIDE, _COLOURS_KEPT = 1.5, 96, 100
_PHOTO_SIDE = 480

_Item = TypeVar("_Item")


class Query(Protocol):
    """`patience` scales the number of proposals that may fail before a window is given up."""

    info: MediaInfo
    patience: float

    def sounds(self) -> Iterator[tuple[float, np.ndarray]]:
        """Each window's start, and the pairs of peaks in it."""

    def pictures(self) -> Iterator[tuple[Footage, Views]]:
        """Each window, and what to look up of it."""

    def closer(self, window: Footage) -> Footage | None:
        """The window with more frames and pixels than samples have, if it lacks them."""

    def finest(self, window: Footage) -> Footage | None:
        """The window with every frame, for motion so fast that neighbouring frames differ."""

    def colours(self, start: float, end: float) -> Footage:
        """Some RGB pictures of a stretch of the current window."""


class FileQuery:
    patience = 1.0

    def __init__(self, path: Path, info: MediaInfo) -> None:
        self._path, self.info = path, info
        self._from_file = lru_cache(1)(partial(_stretch, path, info, _FINEST_RATE))
        self._colours: deque[Timed] = deque(maxlen=_COLOURS_KEPT)

    def sounds(self) -> Iterator[tuple[float, np.ndarray]]:
        for start, end in _sound_windows(self.info):
            yield start, query_pairs(read_sound(self._path, self.info, RATE, start, end))

    def pictures(self) -> Iterator[tuple[Footage, Views]]:
        timed = _greys(self._noting_colours(frames(self._path, self.info, -math.inf)))
        windows = _ahead(_picture_windows(timed, self.info.duration))
        return _ahead((window, query_views(window)) for window in windows)

    def closer(self, window: Footage) -> None:
        return None

    def finest(self, window: Footage) -> Footage | None:
        return self._from_file(*window.extent)

    def colours(self, start: float, end: float) -> Footage:
        return Footage.of(each for each in self._colours.copy() if start <= each[0] <= end)

    def _noting_colours(self, coming: Iterable[Frame]) -> Iterator[Frame]:
        side = _PHOTO_SIDE if self.info.kind == "still" else _COLOUR_SIDE
        for frame in coming:
            if not self._colours or frame.time >= self._colours[-1][0] + _COLOUR_SECONDS:
                self._colours.append((frame.time, frame.rgb(side)))
            yield frame


class StoredQuery:
    """A library video's samples and fingerprints. `unsure` says that its file was missed."""

    patience = 0.4  # failures are most of the cost, and few views make few chance votes

    def __init__(self, video: Reference, reads_file: bool = True) -> None:
        self._video, self._fingerprints = video, video.fingerprints()
        self.info, self.unsure, self._reads_file = video.info, False, reads_file
        self._from_file = lru_cache(4)(self._decoded)

    def sounds(self) -> Iterator[tuple[float, np.ndarray]]:
        landmarks = np.concatenate([piece.landmarks for piece in self._fingerprints])
        for start, end in _sound_windows(self.info):
            yield start, stored_pairs(landmarks, start, end)

    def pictures(self) -> Iterator[tuple[Footage, Views]]:
        windows = _picture_windows(decoded(self._video.stored()), self.info.duration)
        return ((window, self._views(window)) for window in windows)

    def _views(self, window: Footage) -> Views:
        if len(window) == 1:  # too few regions to vote, unless it is seen in every way
            return query_views(window)
        return stored_views(window, regions_between(self._fingerprints, *window.extent))

    def closer(self, window: Footage) -> Footage | None:
        return self._from_file(_FRAMES_PER_SECOND, *window.extent)

    def finest(self, window: Footage) -> Footage | None:
        return self._from_file(_FINEST_RATE, *window.extent)

    def colours(self, start: float, end: float) -> Footage:
        return self._video.colours(start, end)

    def _decoded(self, rate: int, start: float, end: float) -> Footage | None:
        if not self._reads_file:
            return None
        if (path := self._video.file()) is None:
            self.unsure = True
            return None
        return _stretch(path, self.info, rate, start, end)


def _stretch(path: Path, info: MediaInfo, rate: int, start: float, end: float) -> Footage | None:
    with suppress(MediaError):
        timed = _greys(frames(path, info, start, end + 0.5 / rate), rate)
        return Footage.of(held(timed, start, end)) or None
    return None


def _greys(coming: Iterable[Frame], rate: int = _FRAMES_PER_SECOND) -> Iterator[Timed]:
    last_step = None
    for frame in coming:
        if (step := math.floor(frame.time * rate + 1e-3)) != last_step:
            last_step = step
            yield frame.time, stretched(frame.grey(_LONG_SIDE))


def _picture_windows(timed: Iterable[Timed], duration: float) -> Iterator[Footage]:
    waiting: list[Timed] = []
    for frame in held(timed, -math.inf, duration):
        waiting.append(frame)
        if frame[0] > (end := waiting[0][0] + _WINDOW_SECONDS) + _SHORTEST_TAIL_SECONDS:
            yield Footage.of(each for each in waiting if each[0] <= end)
            waiting = [each for each in waiting if each[0] > end - _OVERLAP_SECONDS]
    if waiting:
        yield Footage.of(waiting)


def _ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """Make the next item on another core while this one is used, beginning at once."""
    if usable_cores() == 1:
        return items
    maker = ThreadPoolExecutor(1)
    coming = maker.submit(next, items, None)

    def following() -> _Item | None:
        nonlocal coming
        if (item := coming.result()) is not None:
            coming = maker.submit(next, items, None)
        return item

    return iter(following, None)


def _sound_windows(info: MediaInfo) -> Iterator[tuple[float, float]]:
    seconds = info.duration if info.has_sound else 0
    for start in np.arange(0, seconds, _SOUND_WINDOW_SECONDS).tolist():
        yield start, min(start + _SOUND_WINDOW_SECONDS + _OVERLAP_SECONDS, seconds)
