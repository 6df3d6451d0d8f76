"""The library-wide index of fingerprints: built once, then mapped into memory by each query."""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import faiss
import numpy as np

from shotdex.copies.fingerprints import PLACE, Fingerprints, read_fingerprints
from shotdex.copies.landmarks import STEPS_PER_SECOND
from shotdex.copies.regions import DIMENSIONS, Regions
from shotdex.copies.voting import Hits
from shotdex.library.job import Job
from shotdex.storage import atomic, write_json

# An inverted multi-index has as many cells as it needs to keep them this small, and a lookup
# reads a fixed number of them: so its cost hardly grows with the library.
_REGIONS_PER_CELL, _MAX_BITS = 8, 11
_CELLS_READ, _MAX_REGIONS_READ, _NEIGHBOURS = 12, 400, 8
_USUAL_HITS = 3
_TRAINING_PER_CENTROID = 64
# Videos lie end to end on one axis of sound, parted by more than any gap within a match.
_STEPS_BETWEEN_VIDEOS = 4096


class Entry(NamedTuple):
    """A video, the batches that hold it, and its share of the regions and of the sound's axis."""

    video: str
    batches: list[str]
    first_region: int
    regions: int
    first_step: int
    steps: int


def build_index(job: Job) -> None:
    faiss.omp_set_num_threads(job.threads)
    batches = defaultdict(list)
    for path, videos in job.batch_inputs("fingerprints"):
        for video in videos:
            batches[video].append(path)
    with atomic(job.output) as folder:
        write_index(folder, dict(sorted(batches.items())))


def write_index(folder: Path, batches: Mapping[str, Sequence[Path]]) -> None:
    """Index each video's fingerprints, read from its batches."""

    def pieces(video: str) -> Iterator[Fingerprints]:
        return (piece for path in batches[video] for piece in read_fingerprints(path, video))

    counts = [(len(p.places), len(p.landmarks)) for video in batches for p in pieces(video)]
    region_count, landmark_count = np.sum([(0, 0), *counts], axis=0).tolist()
    bits = int(np.clip(round(math.log2(region_count / _REGIONS_PER_CELL + 1) / 2), 2, _MAX_BITS))
    stride = max(1, region_count // (_TRAINING_PER_CENTROID << bits))
    regions = _trained(bits, [p.descriptors[::stride].copy() for v in batches for p in pieces(v)])

    places, landmarks = np.empty(region_count, PLACE), np.empty(landmark_count, np.uint64)
    entries, stored, first_step = [], 0, _STEPS_BETWEEN_VIDEOS
    for video, paths in batches.items():
        first_region, steps = regions.ntotal, 0
        for piece in pieces(video):
            places[regions.ntotal :][: len(piece.places)] = piece.places
            regions.add(piece.descriptors)
            landmarks[stored:][: len(piece.landmarks)] = piece.landmarks + np.uint64(first_step)
            stored += len(piece.landmarks)
            steps = max(steps, int(piece.landmarks.astype(np.uint32).max(initial=0)) + 1)
        names, count = [path.stem for path in paths], regions.ntotal - first_region
        entries.append(Entry(video, names, first_region, count, first_step, steps))
        first_step += steps + _STEPS_BETWEEN_VIDEOS
    landmarks.sort()

    write_json(folder / "videos.json", entries)
    np.save(folder / "places.npy", places)
    np.save(folder / "landmarks.npy", landmarks)
    faiss.write_index(regions, str(folder / "regions.faiss"))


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


class FingerprintIndex:
    """Videos are known by their place in `entries`."""

    def __init__(self, folder: Path) -> None:
        self.entries = [Entry(*row) for row in json.loads((folder / "videos.json").read_text())]
        self.landmarks = np.load(folder / "landmarks.npy", mmap_mode="r")
        self._places = np.load(folder / "places.npy", mmap_mode="r")
        self._regions = faiss.read_index(str(folder / "regions.faiss"), faiss.IO_FLAG_MMAP_IFC)
        self._first_regions = np.array([entry.first_region for entry in self.entries])
        self._first_steps = np.array([entry.first_step for entry in self.entries])

    def look_up(self, views: Regions, orientations: np.ndarray, ignored: Collection[int]) -> Hits:
        """The library regions most like each view, outside the `ignored` videos."""
        # faiss does not keep a selector's arguments alive, so this list does.
        selectors: list[faiss.IDSelector] = [faiss.IDSelectorRange(0, 0)]
        for entry in (self.entries[video] for video in ignored):
            rows = faiss.IDSelectorRange(entry.first_region, entry.first_region + entry.regions)
            selectors += [rows, faiss.IDSelectorOr(selectors[-1], rows)]
        selectors.append(faiss.IDSelectorNot(selectors[-1]))
        search = faiss.SearchParametersIVF()
        search.nprobe, search.max_codes = _CELLS_READ, _MAX_REGIONS_READ
        if ignored:
            search.sel = selectors[-1]
        distances, found = self._regions.search(views.descriptors, _NEIGHBOURS, params=search)

        likeness = np.clip(1 - distances / 2, 0, 1)
        # The last neighbour shows how like anything is: what many videos share counts for little.
        lead = np.minimum(likeness - likeness[:, -1:], 0.3)
        weights = (np.maximum(likeness - 0.6, 0) / 0.3) ** 2 * (8 * lead + 0.1)
        view, rank = np.nonzero(weights > 0.02)
        # A plain corner or edge is like a great many views, and must not outvote all the rest.
        _, regions, counts = np.unique(found[view, rank], return_inverse=True, return_counts=True)
        weights = weights[view, rank] / np.sqrt(np.maximum(counts[regions] / _USUAL_HITS, 1))
        places = self._places[found[view, rank]]
        videos = np.searchsorted(self._first_regions, found[view, rank], "right") - 1
        return Hits(
            *(views.times[view], views.boxes[view], orientations[view], videos),
            *(places["time"].astype(float), places["box"].astype(np.float32), weights),
        )

    def steps_of(self, videos: Collection[int]) -> list[range]:
        entries = (self.entries[video] for video in videos)
        return [range(entry.first_step, entry.first_step + entry.steps) for entry in entries]

    def heard_at(self, step: float) -> tuple[int, float]:
        """The video at a step of the sound's axis, and the time in it."""
        video = int(np.searchsorted(self._first_steps, step + _STEPS_BETWEEN_VIDEOS / 2)) - 1
        return video, (step - self.entries[video].first_step) / STEPS_PER_SECOND
