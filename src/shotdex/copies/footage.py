"""A stretch of one video as small grey pictures."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from shotdex.media.frame import shrink
from shotdex.shots.samples import PER_SECOND

# A row or column is part of a border if its brightness varies less than this along it.
_BORDER_DEVIATION = 3.0

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""
Timed = tuple[float, np.ndarray]


@dataclass(frozen=True)
class Footage:
    """`pictures` is (frames, rows, columns) uint8, or RGB; `times` are seconds, rising."""

    times: np.ndarray
    pictures: np.ndarray

    @classmethod
    def of(cls, frames: Iterable[Timed]) -> "Footage":
        """Gather timed pictures; should their shape change, they take that of the first."""
        times: list[float] = []
        pictures: list[np.ndarray] = []
        for time, picture in frames:
            if pictures and picture.shape != pictures[0].shape:
                picture = shrink(picture, pictures[0].shape[1::-1])
            times.append(time)
            pictures.append(picture)
        return cls(np.array(times), np.array(pictures or np.zeros((0, 1, 1), np.uint8)))

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, frames: slice | np.ndarray) -> "Footage":
        return Footage(self.times[frames], self.pictures[frames])

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.pictures.shape[2], self.pictures.shape[1]

    @property
    def extent(self) -> tuple[float, float]:
        """The times of the first and last frames."""
        return float(self.times[0]), float(self.times[-1])

    def place_of(self, box: Box | np.ndarray) -> np.ndarray:
        """Boxes as x, y, width, height: from the picture's centre, with its long side as 1."""
        low, high = np.split(np.asarray(box), 2, axis=-1)
        return np.concatenate([(low + high - self.size) / 2, high - low], -1) / max(self.size)

    def between(self, start: float, end: float) -> "Footage":
        return self[np.searchsorted(self.times, start) : np.searchsorted(self.times, end, "right")]

    def nearest(self, times: np.ndarray) -> np.ndarray:
        """The index of the frame nearest to each time."""
        return np.searchsorted((self.times[1:] + self.times[:-1]) / 2, times)

    def spread(self, count: int) -> "Footage":
        """At most `count` frames, evenly apart and away from the ends."""
        if len(self) <= count:
            return self
        return self[((np.arange(count) + 0.5) * len(self) / count).astype(int)]

    def thinned(self, per_second: float) -> "Footage":
        steps = np.floor(self.times * per_second + 1e-3)
        return self[np.unique(steps, return_index=True)[1]]


def decoded(
    samples: Iterable[tuple[float, bytes]], mode: int = cv2.IMREAD_GRAYSCALE
) -> Iterator[Timed]:
    for time, jpeg in samples:
        yield time, np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), mode))


def held(frames: Iterable[Timed], start: float, end: float) -> Iterator[Timed]:
    """Repeat a picture for as long as it stays on show, as a slide in a screen recording does."""
    step = 1 / PER_SECOND
    for (time, picture), (following, _) in itertools.pairwise(
        itertools.chain(frames, [(end, None)])
    ):
        time = max(time, start)
        while True:
            yield time, picture  # type: ignore[misc]
            if (time := time + step) > following - 0.7 * step:
                break


def stacked(pictures: np.ndarray, gutter: int) -> np.ndarray:
    """One tall float image of all pictures, each with a gutter, so that one call filters all."""
    padded = np.pad(pictures, ((0, 0), (gutter, gutter), (0, 0)), "edge")
    return padded.reshape(-1, pictures.shape[2]).astype(np.float32)


def inside_borders(pictures: np.ndarray) -> Box:
    """What is left of (frames, rows, columns) pictures without the flat bars they all have."""

    top, bottom = _inside_bars(pictures[:, :, ::3])
    left, right = _inside_bars(pictures[:, top:bottom:3].swapaxes(1, 2))
    return left, top, right, bottom


def _inside_bars(pictures: np.ndarray) -> tuple[int, int]:
    """The first row below the upper bar, and the first row of the lower one."""
    rows = pictures.shape[1]
    # Most pictures have none, which the spread of their outermost rows shows at a glance.
    if (_deviations(pictures[:, :: max(rows - 1, 1)])[1] >= _BORDER_DEVIATION).all():
        return 0, rows
    level, deviation = _deviations(pictures)
    flat = deviation < _BORDER_DEVIATION
    # A bar has one brightness; a clear sky shades gradually.
    before = np.argmin(flat & (abs(level - level[0]) < 2 * _BORDER_DEVIATION))
    after = np.argmin((flat & (abs(level - level[-1]) < 2 * _BORDER_DEVIATION))[::-1])
    first, last = int(before), rows - int(after)
    return (first, last) if last - first >= rows / 5 else (0, rows)


def _deviations(pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's mean brightness, and its largest standard deviation in any frame."""
    values, count = pictures.astype(np.float32), pictures.shape[2]
    means = values @ np.full(count, 1 / count, np.float32)
    values -= means[..., None]
    variances = np.einsum("frc,frc->fr", values, values).max(axis=0) / count
    return means.sum(axis=0) / len(means), np.sqrt(variances)
