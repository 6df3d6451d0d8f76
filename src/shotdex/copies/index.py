"""Look views and sound up in the copy index, which is a few segments."""

import itertools
import json
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

from shotdex.copies.regions import Regions
from shotdex.copies.segment import Heard, Segment
from shotdex.copies.voting import Hits

BATCHES = "batches.json"

_USUAL_HITS = 3


def segments_in(folder: Path) -> list[Segment]:
    return [Segment(path) for path in sorted(folder.iterdir()) if path.is_dir()]


class FingerprintIndex:
    """Videos are known by their place in `tallies`. `batches` has those that hold each video."""

    def __init__(self, folder: Path) -> None:
        self.batches: dict[str, list[str]] = json.loads((folder / BATCHES).read_text())
        self._segments = segments_in(folder)
        self.tallies = [tally for segment in self._segments for tally in segment.tallies]

    def look_up(self, views: Regions, orientations: np.ndarray, ignored: Collection[int]) -> Hits:
        """The library regions most like each view, outside the `ignored` videos."""
        if not (shares := list(self._shares(ignored))):
            return Hits.none()
        largest = max(segment.size for segment in self._segments)
        found = [segment.nearest(views.descriptors, own, largest) for segment, _, own in shares]
        # The last neighbour shows how like anything is: what many videos share counts for little.
        usual = np.max([similarity[:, -1:] for similarity, _ in found], axis=0)
        parts = []
        for (segment, first, _), (similarity, regions) in zip(shares, found, strict=True):
            lead = np.minimum(similarity - usual, 0.3)
            weights = (np.maximum(similarity - 0.6, 0) / 0.3) ** 2 * (8 * lead + 0.1)
            view, rank = np.nonzero(weights > 0.02)
            # A plain corner or edge is like a great many views, and must not outvote all the rest.
            _, same, counts = np.unique(regions[view, rank], False, True, True)
            weights = weights[view, rank] / np.sqrt(np.maximum(counts[same] / _USUAL_HITS, 1))
            videos, places = segment.locate(regions[view, rank])
            parts.append((view, first + videos, places, weights))
        view, videos, places, weights = map(np.concatenate, zip(*parts, strict=True))
        return Hits(
            *(views.times[view], views.boxes[view], orientations[view], videos),
            *(places["time"].astype(float), places["box"].astype(np.float32), weights),
        )

    def listen(self, pairs: np.ndarray, ignored: Collection[int]) -> Iterator[Heard]:
        for segment, first, own in self._shares(ignored):
            for heard in segment.listen(pairs, own):
                yield heard._replace(video=first + heard.video)

    def _shares(self, videos: Collection[int]) -> Iterator[tuple[Segment, int, list[int]]]:
        """Each segment, the number of its first video, and its own numbers for any of `videos`."""
        edges = itertools.accumulate((len(s.tallies) for s in self._segments), initial=0)
        for segment, (first, stop) in zip(self._segments, itertools.pairwise(edges), strict=True):
            yield segment, first, [video - first for video in videos if first <= video < stop]
