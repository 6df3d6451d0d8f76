"""From hash codes to a decision: each query keyframe's nearest reference, then the best group."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from shotdex.copies.method import Match


class Pair(NamedTuple):
    """A query keyframe's shot, and the shot and `time` of the reference keyframe nearest to it."""

    query_start: float
    query_end: float
    file: str
    start: float
    end: float
    time: float
    similarity: float


def nearest_codes(queries: np.ndarray, references: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each packed query code, the row of the first nearest reference, and its distance."""
    import faiss

    distances, rows = faiss.knn_hamming(queries, references, 1)
    return rows[:, 0], distances[:, 0]


def similarity(distance: int, bits: int) -> float:
    """Unrelated frames differ in half their bits, so that is where similarity starts."""
    return max(0.0, 1 - 2 * distance / bits)


def best_candidate(pairs: Iterable[Pair], max_gap: float, votes: int) -> Match | None:
    """Pairs form a candidate while they stay in one video, at most `max_gap` seconds apart."""
    groups: list[list[Pair]] = []
    for pair in sorted(pairs, key=lambda pair: (pair.file, pair.time)):
        last = groups[-1][-1] if groups else None
        if last is None or last.file != pair.file or pair.time - last.time > max_gap:
            groups.append([])
        groups[-1].append(pair)
    candidates = (_candidate(group, votes) for group in groups)
    return max(candidates, key=lambda match: match.score, default=None)


def _candidate(group: list[Pair], votes: int) -> Match:
    query_starts, query_ends, files, starts, ends, _, similarities = zip(*group, strict=True)
    # Rounded, so that a mean of exactly the threshold is not just below it.
    confidence = round(fmean(sorted(similarities)[-votes:]), 6)
    return Match(min(query_starts), max(query_ends), files[0], min(starts), max(ends), confidence)
