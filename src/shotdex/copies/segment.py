"""A part of the copy index: the fingerprints of some videos, arranged for look-up."""

import json
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import faiss
import numpy as np
from faiss.contrib.ivf_tools import add_preassigned

from shotdex.copies.fingerprints import PLACE, Fingerprints, Tally
from shotdex.copies.landmarks import STEP_MASK, STEPS_PER_SECOND, echoes
from shotdex.copies.regions import DIMENSIONS
from shotdex.storage import write_json

# An inverted multi-index has as many cells as it needs to keep them this small, and a look-up
# reads a fixed number of them: so its cost hardly grows with the segment.
_REGIONS_PER_CELL, _MAX_BITS = 8, 9
_CELLS_READ, _MAX_REGIONS_READ, _NEIGHBOURS = 12, 800, 8
_VIEWS_AT_ONCE = 256  # so that their distances to the centroids stay in the cache
_TRAINING_PER_CENTROID = 64
# Videos lie end to end on one axis of sound, parted by more than any gap within a match.
_STEPS_BETWEEN_VIDEOS = 4096


class Heard(NamedTuple):
    """From `start` to `end`, the query sounds like `video` from `time` on."""

    start: float
    end: float
    video: int
    time: float
    peaks: int


def write_segment(
    folder: Path, tallies: Sequence[Tally], read: Callable[[str], Iterable[Fingerprints]]
) -> None:
    """Index the videos of `tallies`, whose pieces `read` gives."""
    region_count = sum(tally.regions for tally in tallies)
    bits = _bits(region_count)
    stride = max(1, region_count // (_TRAINING_PER_CENTROID << bits))

    places, landmarks, training, first_steps = [], [], [], [_STEPS_BETWEEN_VIDEOS]
    for tally in tallies:
        steps = 0
        for piece in read(tally.video):
            places.append(piece.places)
            landmarks.append(piece.landmarks + np.uint64(first_steps[-1]))
            training.append(piece.descriptors(np.s_[::stride]))
            steps = max(steps, int((piece.landmarks & STEP_MASK).max(initial=0)) + 1)
        first_steps.append(first_steps[-1] + steps + _STEPS_BETWEEN_VIDEOS)
    write_json(folder / "videos.json", {"videos": tallies, "steps": first_steps}, compact=True)
    np.save(folder / "places.npy", np.concatenate(places, dtype=PLACE))
    np.save(folder / "landmarks.npy", np.sort(np.concatenate(landmarks)))
    del places, landmarks

    regions: Any = _trained(bits, training)
    quantizer: Any = faiss.downcast_index(regions.quantizer)
    centroids = faiss.vector_to_array(quantizer.pq.centroids).reshape(2, 1 << bits, -1)
    for tally in tallies:
        for piece in read(tally.video):
            descriptors = piece.descriptors()
            add_preassigned(regions, descriptors, _cells(descriptors, centroids))
    faiss.write_index(regions, str(folder / "regions.faiss"))


def _bits(regions: int) -> int:
    """For each half of a descriptor."""
    return int(np.clip(round(math.log2(regions / _REGIONS_PER_CELL + 1) / 2), 2, _MAX_BITS))


def _cells(descriptors: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """As the multi-index would assign them, but four times as fast: it tabulates every distance."""
    halves = zip(np.hsplit(descriptors, 2), centroids, strict=True)
    low, high = (faiss.knn(half, own, 1)[1].ravel() for half, own in halves)
    return low + high * centroids.shape[1]


def _trained(bits: int, samples: list[np.ndarray]) -> faiss.Index:
    index: Any = faiss.index_factory(DIMENSIONS, f"IMI2x{bits},SQ4")
    index.by_residual = False
    index.sq.rangestat, index.sq.rangestat_arg = faiss.ScalarQuantizer.RS_meanstd, 2.8
    quantizer: Any = faiss.downcast_index(index.quantizer)
    clustering = quantizer.pq.cp
    clustering.niter, clustering.min_points_per_centroid = 8, 1
    # A few random points let even an empty library be trained on.
    padding = np.random.default_rng(0).normal(0, DIMENSIONS**-0.5, (64, DIMENSIONS))
    index.train(np.concatenate([padding, *samples], dtype=np.float32))
    return index


class Segment:
    """Videos are known by their place in `tallies`.

    Its files are mapped only while they are read, so a query holds one segment at a time.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        stored = json.loads((folder / "videos.json").read_text())
        self.tallies = [Tally(*row) for row in stored["videos"]]
        self._first_steps = stored["steps"]
        self._first_regions = np.cumsum([0, *(tally.regions for tally in self.tallies)])
        self.size = int(self._first_regions[-1])

    def nearest(
        self, descriptors: np.ndarray, ignored: Collection[int], largest: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each view's similarities and regions, the likest first; 0 where there are too few.

        A smaller segment than the `largest` has wider cells, so fewer find as much.
        """
        index: Any = faiss.read_index(
            str(self.folder / "regions.faiss"), faiss.IO_FLAG_MMAP | faiss.IO_FLAG_READ_ONLY
        )
        cells: Any = faiss.downcast_InvertedLists(index.invlists)
        cells.prefetch_nthread = 0  # or each search would start 32 threads
        # faiss does not keep a selector's arguments alive, so this list does.
        selectors: list[faiss.IDSelector] = [faiss.IDSelectorRange(0, 0)]
        for video in ignored:
            rows = faiss.IDSelectorRange(*self._first_regions[video : video + 2].tolist())
            selectors += [rows, faiss.IDSelectorOr(selectors[-1], rows)]
        selectors.append(faiss.IDSelectorNot(selectors[-1]))
        search = faiss.SearchParametersIVF()
        search.nprobe = max(_CELLS_READ >> (_bits(largest) - _bits(self.size)), 2)
        search.max_codes = _MAX_REGIONS_READ
        if ignored:
            search.sel = selectors[-1]
        parts = np.array_split(descriptors, 1 + len(descriptors) // _VIEWS_AT_ONCE)
        found = (index.search(part, _NEIGHBOURS, params=search) for part in parts)
        distances, regions = map(np.concatenate, zip(*found, strict=True))
        return np.clip(1 - distances / 2, 0, 1), regions

    def locate(self, regions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The video of each region, and its `PLACE` there."""
        places = np.load(self.folder / "places.npy", mmap_mode="r")[regions]
        return np.searchsorted(self._first_regions, regions, "right") - 1, places

    def listen(self, pairs: np.ndarray, ignored: Collection[int]) -> Iterator[Heard]:
        first_steps = self._first_steps
        left_out = [range(*first_steps[video : video + 2]) for video in ignored]
        for echo in echoes(pairs, np.load(self.folder / "landmarks.npy", mmap_mode="r"), left_out):
            step = echo.start * STEPS_PER_SECOND + echo.lag
            video = int(np.searchsorted(first_steps, step + _STEPS_BETWEEN_VIDEOS / 2)) - 1
            time = (step - first_steps[video]) / STEPS_PER_SECOND
            yield Heard(echo.start, echo.end, video, time, echo.peaks)
