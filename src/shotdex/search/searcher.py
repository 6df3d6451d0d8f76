"""Search a library by words, by example, or both."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from shotdex.features.encoder import Encoder
from shotdex.inputs.topics import Topic
from shotdex.library.library import Library
from shotdex.library.shot_table import read_shots
from shotdex.library.stages import SEARCH
from shotdex.search.index import SearchIndex
from shotdex.search.queries import embed_topics
from shotdex.search.scoring import keyframe_scores
from shotdex.search.variety import spread

# In standard deviations of the query's scores over the library.
_REPEAT_PENALTY = 1.0
_SPARE_CANDIDATES = 300


class Hit(NamedTuple):
    """`video` is a path; `keyframe` is the time of the picture that matched."""

    query: str
    video: str
    start: float
    end: float
    score: float
    keyframe: float | None
    shot: str


class Searcher:
    """Keeps the index and model loaded, so each further query takes milliseconds."""

    def __init__(self, library: Library, threads: int | None = None) -> None:
        self.library = library
        self._artifact, folder = library.require(SEARCH, "pictures")
        self.is_current = folder.name == library.state
        self.index = SearchIndex.load(folder)
        self.encoder = Encoder(self.index.source, threads)

    def search(self, topics: Sequence[Topic], top: int = 10, variety: bool = True) -> list[Hit]:
        """The `top` shots for each topic, best first."""
        return [
            hit
            for topic, scores in zip(topics, self.keyframe_scores(topics), strict=True)
            for hit in self._hits(topic.id, scores, top, variety)
        ]

    def keyframe_scores(self, topics: Sequence[Topic]) -> Iterator[np.ndarray]:
        """For each topic, a score for every keyframe."""
        keyframes = self._artifact.inputs["shots"].inputs["decoded"].settings
        for sentence, examples in embed_topics(topics, self.encoder, keyframes):
            yield keyframe_scores(self.index.vectors, self.index.scorer, sentence, examples)

    def _hits(self, query: str, scores: np.ndarray, top: int, variety: bool) -> list[Hit]:
        best = best_keyframes(scores, self.index.shots, top + _SPARE_CANDIDATES)
        shots = read_shots(self.index.shot_table, self.index.shots[best].tolist())
        paths = cache(self.library.catalogue.paths)
        candidates = [
            (keyframe, shot, str(path))
            for keyframe, shot in zip(best, shots, strict=True)
            for path in paths(shot.video)
        ]
        if not candidates:
            return []
        rows = np.array([keyframe for keyframe, _, _ in candidates])
        _, files = np.unique([path for _, _, path in candidates], return_inverse=True)
        penalty = _REPEAT_PENALTY * float(scores.std()) if variety else 0.0
        picked, lowered = spread(scores[rows], self.index.vectors[rows], files, top, penalty)
        return [
            Hit(query, path, shot.start, shot.end, score, float(self.index.times[row]), shot.id)
            for (row, shot, path), score in zip(
                (candidates[position] for position in picked), lowered, strict=True
            )
        ]


def best_keyframes(scores: np.ndarray, shots: np.ndarray, count: int) -> np.ndarray:
    """The best keyframe of each of the `count` best shots, best first. `shots` is sorted."""
    if not len(scores):
        return np.empty(0, np.int64)
    starts = np.flatnonzero(np.diff(shots, prepend=-1))
    ends = np.append(starts[1:], len(scores))
    of_shots = np.maximum.reduceat(scores, starts)
    bar = np.partition(of_shots, -min(count, len(of_shots)))[-min(count, len(of_shots))]
    chosen = np.flatnonzero(of_shots >= bar)
    chosen = chosen[np.argsort(-of_shots[chosen], kind="stable")][:count]
    return np.array([starts[n] + np.argmax(scores[starts[n] : ends[n]]) for n in chosen])
