"""The search index: every live keyframe's vector, and what turns a similarity into a score."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shotdex.features.encoder import Encoder
from shotdex.features.model_source import ModelSource
from shotdex.library.job import Job
from shotdex.library.shot_table import read_keyframes, read_shots
from shotdex.search.embedding import generic_queries
from shotdex.search.scoring import Scorer, fit_scorer
from shotdex.storage import atomic


@dataclass(frozen=True)
class SearchIndex:
    """Row i of each array is keyframe i of `shot_table`."""

    source: ModelSource
    shot_table: Path
    vectors: np.ndarray
    shots: np.ndarray
    times: np.ndarray
    scorer: Scorer

    @classmethod
    def load(cls, folder: Path) -> "SearchIndex":
        def array(name: str) -> np.ndarray:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        return cls(
            ModelSource.read(folder / "model.json"),
            folder / "shots.sqlite",
            array("vectors"),
            array("shots"),
            array("times"),
            Scorer(*map(array, Scorer._fields)),
        )


def build_search_index(job: Job) -> None:
    source = ModelSource.read(job.input("model"))
    generic = generic_queries(Encoder(source, job.threads))
    keyframes = read_keyframes(job.input("shots"))
    shots = np.array([keyframe.shot for keyframe in keyframes], np.int64)
    times = np.array([keyframe.time for keyframe in keyframes], np.float64)
    _, videos = np.unique([s.video for s in read_shots(job.input("shots"))], return_inverse=True)

    by_batch = defaultdict(list)
    for keyframe in keyframes:
        by_batch[keyframe.batch].append((keyframe.number, keyframe.row))

    with atomic(job.output) as folder:
        folder.mkdir()
        shape = (len(keyframes), generic.shape[1])
        vectors = np.lib.format.open_memmap(folder / "vectors.npy", "w+", np.float32, shape)
        for batch, pairs in by_batch.items():
            numbers, rows = np.array(pairs).T
            vectors[numbers] = np.load(job.input("pictures", batch))[rows]
        scorer = fit_scorer(vectors, videos[shots], times, generic)
        vectors.flush()
        for name, array in {"shots": shots, "times": times, **scorer._asdict()}.items():
            np.save(folder / f"{name}.npy", array)
        # Its own copies, so that it stays whole while a later run replaces the originals.
        shutil.copyfile(job.input("shots"), folder / "shots.sqlite")
        source.write(folder / "model.json")
