"""Turn scattered look-alike regions into proposals: a video, a time offset and a placement."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from shotdex.copies.spans import Span

# The reference's long side, as a share of the query's: from a small inset to a tight crop.
_SCALES = (0.2, 3.6)
# Bin widths: seconds of offset, the logarithm of scale, and place in reference widths.
_OFFSET_BIN, _SCALE_BIN, _PLACE_BIN = 2.5, 0.55, 0.24
# Votes near the edge of a bin in one grid lie well inside a bin of another.
_GRID_SHIFTS = np.array(
    [[0, 0.5, 0.5, 0.5], [1, 0, 0.25, 0.75], [2, 0.5, 0, 0], [3, 0, 0.75, 0.25]]
)
_GRID_SHIFTS[:, 0] /= 4
_MIN_VOTES = 0.25


@dataclass(frozen=True)
class Hits:
    """Pairs of regions that look alike, one a row; query boxes are as turned by `orientations`."""

    query_times: np.ndarray
    query_boxes: np.ndarray
    orientations: np.ndarray
    videos: np.ndarray
    times: np.ndarray
    boxes: np.ndarray
    weights: np.ndarray

    @classmethod
    def none(cls) -> "Hits":
        values, boxes, numbers = np.zeros(0), np.zeros((0, 4)), np.zeros(0, int)
        return cls(values, boxes, numbers, numbers, values, boxes, values)

    def __getitem__(self, rows: np.ndarray) -> "Hits":
        return Hits(*(column[rows] for column in vars(self).values()))

    def placements(self) -> tuple[np.ndarray, np.ndarray]:
        """By each hit: the reference's scale in the query, and where its centre lies, as (n, 2)."""
        scales = self.query_boxes[:, 2:] / self.boxes[:, 2:]
        return scales, self.query_boxes[:, :2] - scales * self.boxes[:, :2]


class Ballot:
    """A Hough transform that yields the hits of the fullest bin, then of the next, and so on."""

    def __init__(self, hits: Hits) -> None:
        scales, centres = hits.placements()
        scale, stretch = np.sqrt(scales.prod(axis=1)), scales[:, 0] / scales[:, 1]
        plausible = (scale > _SCALES[0]) & (scale < _SCALES[1]) & (abs(np.log(stretch)) < 1.3)
        plausible &= (abs(centres) < 0.2 + 0.25 * np.maximum(scale, 1)[:, None]).all(axis=1)
        self._hits = hits = hits[plausible]
        self._weights = hits.weights.copy()
        self._bins = np.array(
            [_bins(hits, scale[plausible], centres[plausible], shift) for shift in _GRID_SHIFTS]
        )
        self._bins += np.arange(len(_GRID_SHIFTS))[:, None] * len(hits.times)

    def __iter__(self) -> Iterator[Hits]:
        while len(self._weights):
            votes = np.bincount(self._bins.ravel(), np.tile(self._weights, len(self._bins)))
            if votes.max() < _MIN_VOTES:
                return
            rows = (self._bins == votes.argmax()).any(axis=0) & (self._weights > 0)
            self._weights[rows] = 0
            yield self._hits[rows]

    def spend(self, video: int, copies: Iterable[Span]) -> None:
        """Drop the hits that copies explain. Those elsewhere in the video may yet show a repeat."""
        for copy in copies:
            rows = np.flatnonzero(self._hits.videos == video)
            query_times, times = self._hits.query_times[rows], self._hits.times[rows]
            during = (query_times > copy.query_start - 0.3) & (query_times < copy.query_end + 0.3)
            on_it = during & (times > copy.start - 1) & (times < copy.end + 1)
            self._weights[rows[on_it]] = 0
            self._weights[rows[during]] *= 0.5

    def doubt(self, failed: Hits) -> None:
        """Let others go before a proposal that differs from a failed one only in its time."""
        rows = np.flatnonzero(self._hits.videos == failed.videos[0])
        ours, theirs = self._hits[rows], failed[np.array([failed.weights.argmax()])]
        (scales, centres), (scale, centre) = ours.placements(), theirs.placements()
        alike = (abs(np.log(scales / scale)) < 0.3) & (abs(centres - centre) < 0.15 * scale)
        alike = alike.all(axis=1) & (ours.orientations == theirs.orientations)
        self._weights[rows] *= np.where(alike, 0.5, 0.9)


def _bins(hits: Hits, scale: np.ndarray, centres: np.ndarray, shift: np.ndarray) -> np.ndarray:
    offset = np.floor((hits.times - hits.query_times) / _OFFSET_BIN + shift[0])
    size = np.floor(np.log(scale) / _SCALE_BIN + shift[1])
    unit = _PLACE_BIN * np.minimum(np.exp((size + 0.5 - shift[1]) * _SCALE_BIN), 1.5)
    place = np.floor(centres / unit[:, None] + shift[2:])
    key = np.zeros(len(offset), np.int64)
    for column in (hits.videos, hits.orientations, offset, size, *place.T):
        digits = (column - column.min(initial=0)).astype(np.int64)
        key = key * (digits.max(initial=0) + 1) + digits
    return np.unique(key, return_inverse=True)[1]
