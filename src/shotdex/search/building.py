"""Write a search index a video at a time, computing only what is new."""

import hashlib
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from shotdex.indexes.approximate import MOST_EXACT, build_approximate_index, training_rows
from shotdex.indexes.arrays import VideoRows
from shotdex.indexes.matrix import Matrix
from shotdex.models.image_text import Encoder
from shotdex.models.source import ModelSource
from shotdex.search.index import SCORER_FILES, SearchIndex
from shotdex.search.scoring import CONTEXT_SECONDS, HUBNESS_WEIGHT, Scorer, blends, fit_scorer
from shotdex.storage import write_json
from shotdex.store.database import reading
from shotdex.store.jobs import Input, Job

_KEYFRAMES = """SELECT video, shot, time, batch, row FROM keyframes k
                JOIN shots ON shot = shots.number ORDER BY k.number"""

# The vectors in some rows of a batch.
VectorsOf = Callable[[str, np.ndarray], np.ndarray]


def write_search_index(
    job: Job,
    model: Input,
    vectors_of: VectorsOf,
    earlier: Path | None = None,
    context_seconds: float = CONTEXT_SECONDS,
) -> None:
    """Index the keyframes of the table of shots that is already in the job's folder."""
    source = ModelSource.read(model.path)
    generic = Encoder(source, job.threads).generic_queries()
    with reading(job.output / "shots.sqlite") as table:
        [(count,)] = table.execute("SELECT count(*) FROM keyframes")
        before = SearchIndex(earlier) if earlier else None
        writer = _Writer(job.output, count, generic, before, context_seconds)
        for video, group in groupby(table.execute(_KEYFRAMES), itemgetter(0)):
            _, shots, times, batches, rows = zip(*group, strict=True)
            pieces = groupby(zip(batches, rows, strict=True), itemgetter(0))
            blocks = [vectors_of(batch, np.array([row for _, row in own])) for batch, own in pieces]
            writer.add(video, shots, np.array(times, np.float64), np.concatenate(blocks))
    writer.finish()
    source.write(job.output / "model.json")


class _Writer:
    """A video's values depend on it alone, so they are the same whether copied or computed."""

    def __init__(
        self,
        folder: Path,
        count: int,
        generic: np.ndarray,
        earlier: SearchIndex | None,
        context: float,
    ) -> None:
        self._context = context
        self._folder, self._generic, self._is_large = folder, generic, count > MOST_EXACT
        self._earlier = earlier if earlier and earlier.is_large == self._is_large else None
        self._seed = hashlib.sha256(generic.tobytes())
        shape, dtype = (count, generic.shape[1]), np.float16 if self._is_large else np.float32
        self._vectors = Matrix.create(folder / "vectors.npy", shape, dtype)
        if self._is_large:
            self._blends = Matrix.create(folder / "blends.npy", shape, dtype)
        self._shots, self._times = np.empty(count, np.int64), np.empty(count)
        self._scorer = Scorer(*np.empty((2, count), np.int64), *np.empty((2, count), np.float32))
        self._came_from = np.full(count, -1)
        self._videos: dict[str, VideoRows] = {}
        self._added = 0

    def add(
        self, video: str, shots: tuple[int, ...], times: np.ndarray, vectors: np.ndarray
    ) -> None:
        first, self._added = self._added, self._added + len(shots)
        own, key = slice(first, self._added), self._seed.copy()
        key.update(times.data)
        key.update(vectors.data)
        self._videos[video] = VideoRows(first, self._added, key.hexdigest()[:16])
        self._vectors[own], self._shots[own], self._times[own] = vectors, shots, times

        known = self._earlier.videos.get(video) if self._earlier else None
        if self._earlier and known and known.key == self._videos[video].key:
            rows, shift = slice(known.first, known.stop), first - known.first
            scorer = Scorer(*(array[rows] for array in self._earlier.scorer))
            self._came_from[own] = range(known.first, known.stop)
            if self._is_large:
                self._blends[own] = self._earlier.blends[rows]
        else:
            floats, shift = self._vectors.floats(own), first
            scorer = fit_scorer(floats, np.zeros(len(times)), times, self._generic, self._context)
            for block, blended in blends(floats, *scorer[:2]) if self._is_large else ():
                rows = slice(first + block.start, first + block.stop)
                self._blends[rows] = blended.astype(np.float32) / scorer.length[block, None]
        scorer = scorer._replace(first=scorer.first + shift, last=scorer.last + shift)
        for whole, part in zip(self._scorer, scorer, strict=True):
            whole[own] = part

    def finish(self) -> None:
        arrays = {
            "shots": self._shots,
            "times": self._times,
            **dict(zip(SCORER_FILES, self._scorer, strict=True)),
        }
        for name, array in arrays.items():
            np.save(self._folder / f"{name}.npy", array)
        write_json(self._folder / "videos.json", self._videos, compact=True)
        if self._is_large:
            self._write_ann_indexes()

    def _write_ann_indexes(self) -> None:
        def with_hubness(rows: np.ndarray) -> np.ndarray:
            return np.column_stack([self._blends.floats(rows), self._scorer.hubness[rows]])

        rows = training_rows([video.stop - video.first for video in self._videos.values()])
        sentences = np.column_stack([self._generic, np.full(len(self._generic), -HUBNESS_WEIGHT)])
        examples = np.concatenate([self._vectors.floats(rows), self._generic])
        for name, read, queries in (
            ("blend-codes", with_hubness, sentences),
            ("vector-codes", self._vectors.floats, examples),
        ):
            earlier = self._earlier.folder / name if self._earlier else None
            build_approximate_index(
                self._folder / name, read, read(rows), queries, earlier, self._came_from
            )
