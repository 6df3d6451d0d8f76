"""The job that builds the search index, a video at a time, computing only what is new."""

import hashlib
import shutil
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from shotdex.features.codes import MOST_EXACT, build_codes, training_rows
from shotdex.features.encoder import Encoder
from shotdex.features.matrix import Matrix
from shotdex.features.model_source import ModelSource
from shotdex.library.database import reading
from shotdex.library.job import Job
from shotdex.library.reuse import earlier_output
from shotdex.search.embedding import generic_queries
from shotdex.search.index import IndexedVideo, SearchIndex
from shotdex.search.scoring import APPEAL_WEIGHT, Scorer, blends, fit_scorer
from shotdex.storage import atomic, write_json

_KEYFRAMES = """SELECT video, shot, time, batch, row FROM keyframes k
                JOIN shots ON shot = shots.number ORDER BY k.number"""
_OPEN_BATCHES = 100


def build_search_index(job: Job) -> None:
    source = ModelSource.read(job.input("model"))
    generic = generic_queries(Encoder(source, job.threads))
    found = earlier_output(job, "model")
    with reading(job.input("shots")) as table:
        [(count,)] = table.execute("SELECT count(*) FROM keyframes")
    with atomic(job.output) as folder:
        folder.mkdir()
        writer = _Writer(folder, count, generic, SearchIndex(found) if found else None)
        for video in _videos(job):
            writer.add(*video)
        writer.finish()
        # Its own copies, so that it stays whole while a later run replaces the originals.
        shutil.copyfile(job.input("shots"), folder / "shots.sqlite")
        source.write(folder / "model.json")


def _videos(job: Job) -> Iterator[tuple[str, tuple[int, ...], np.ndarray, np.ndarray]]:
    """Each video with its keyframes' shots, times and float16 vectors."""

    @lru_cache(_OPEN_BATCHES)
    def stored(batch: str) -> Matrix:
        return Matrix(job.input("pictures", batch))

    with reading(job.input("shots")) as table:
        for video, group in groupby(table.execute(_KEYFRAMES), itemgetter(0)):
            _, shots, times, batches, rows = zip(*group, strict=True)
            pieces = groupby(zip(batches, rows, strict=True), itemgetter(0))
            blocks = [stored(batch)[np.array([row for _, row in own])] for batch, own in pieces]
            yield video, shots, np.array(times, np.float64), np.concatenate(blocks)


class _Writer:
    """A video's values depend on it alone, so they are the same whether copied or computed."""

    def __init__(
        self, folder: Path, count: int, generic: np.ndarray, earlier: SearchIndex | None
    ) -> None:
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
        self._videos: dict[str, IndexedVideo] = {}
        self._added = 0

    def add(
        self, video: str, shots: tuple[int, ...], times: np.ndarray, vectors: np.ndarray
    ) -> None:
        first, self._added = self._added, self._added + len(shots)
        own, key = slice(first, self._added), self._seed.copy()
        key.update(times.data)
        key.update(vectors.data)
        self._videos[video] = IndexedVideo(first, self._added, key.hexdigest()[:16])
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
            scorer = fit_scorer(floats, np.zeros(len(times)), times, self._generic)
            for block, blended in blends(floats, *scorer[:2]) if self._is_large else ():
                rows = slice(first + block.start, first + block.stop)
                self._blends[rows] = blended.astype(np.float32) / scorer.length[block, None]
        scorer = scorer._replace(first=scorer.first + shift, last=scorer.last + shift)
        for whole, part in zip(self._scorer, scorer, strict=True):
            whole[own] = part

    def finish(self) -> None:
        arrays = {"shots": self._shots, "times": self._times, **self._scorer._asdict()}
        for name, array in arrays.items():
            np.save(self._folder / f"{name}.npy", array)
        write_json(self._folder / "videos.json", self._videos, compact=True)
        if self._is_large:
            self._write_codes()

    def _write_codes(self) -> None:
        def with_appeal(rows: np.ndarray) -> np.ndarray:
            return np.column_stack([self._blends.floats(rows), self._scorer.appeal[rows]])

        rows = training_rows([video.stop - video.first for video in self._videos.values()])
        sentences = np.column_stack([self._generic, np.full(len(self._generic), -APPEAL_WEIGHT)])
        examples = np.concatenate([self._vectors.floats(rows), self._generic])
        for name, read, queries in (
            ("blend-codes", with_appeal, sentences),
            ("vector-codes", self._vectors.floats, examples),
        ):
            earlier = self._earlier.folder / name if self._earlier else None
            build_codes(self._folder / name, read, read(rows), queries, earlier, self._came_from)
