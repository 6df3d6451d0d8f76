"""Routines on the rows of arrays, which the indexes and the methods share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

_BLOCK = 4096


class VideoRows(NamedTuple):
    """A video has rows `first` to `stop` of an index; `key` is a digest of what they came from."""

    first: int
    stop: int
    key: str


def mask_of(videos: Iterable[str], indexed: Mapping[str, VideoRows], count: int) -> np.ndarray:
    """(count,) booleans, true for the rows of these videos."""
    chosen = np.zeros(count, bool)
    for found in filter(None, map(indexed.get, videos)):
        chosen[found.first : found.stop] = True
    return chosen


def mapped(folder: Path, name: str) -> np.ndarray:
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def spread_rows(count: int, most: int) -> np.ndarray:
    """At most `most` of `count` rows, evenly spaced."""
    return np.arange(min(count, most)) * count // max(min(count, most), 1)


def in_blocks(function: Callable[..., np.ndarray], *arrays: np.ndarray) -> np.ndarray:
    """`function` of the arrays' rows, with intermediate results of bounded size."""
    starts = range(0, max(len(arrays[0]), 1), _BLOCK)
    return np.concatenate([function(*(a[n : n + _BLOCK] for a in arrays)) for n in starts])


def probability(log_odds: np.ndarray | float) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(log_odds, -80, 80)))
