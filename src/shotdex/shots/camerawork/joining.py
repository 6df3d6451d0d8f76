"""Join the batches' measurements into a label byte for each shot and each keyframe."""

import sqlite3
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from shotdex.shots.camerawork.labels import LABELS, label_bytes
from shotdex.shots.table import count_shots
from shotdex.store.database import reading

_OPEN_BATCHES = 100


def join_labels(table: Path, seconds_of: Callable[[str], np.ndarray]) -> dict[str, np.ndarray]:
    """Also says where each video's rows are, so that another state of the library can use them."""
    stored = lru_cache(_OPEN_BATCHES)(seconds_of)
    totals, of_keyframes = (
        np.zeros((count_shots(table), len(LABELS)), np.float32),
        [np.zeros(0, np.uint8)],
    )
    with reading(table) as database:
        keyframes = database.execute("SELECT batch, shot, row FROM keyframes ORDER BY number")
        for batch, run in groupby(keyframes, itemgetter(0)):
            _, shots, rows = map(list, zip(*run, strict=True))
            np.add.at(totals, shots, seconds := stored(batch)[rows])
            # The keyframe of a pan is not a still one, however long the rest before it.
            of_keyframes.append(label_bytes(seconds, long_seconds=np.inf))
        videos, of_shots = video_edges(database, "shot")
        return {
            "videos": videos,
            "shot": label_bytes(totals),
            "shot_edges": of_shots,
            "keyframe": np.concatenate(of_keyframes),
            "keyframe_edges": video_edges(database, "keyframe")[1],
        }


def video_edges(table: sqlite3.Connection, unit: str) -> tuple[np.ndarray, np.ndarray]:
    """The videos in order; and the number of each one's first shot or keyframe, then the count."""
    origins = table.execute(f"SELECT video, {unit} FROM origins ORDER BY video").fetchall()
    [(count,)] = table.execute(f"SELECT coalesce(max(number) + 1, 0) FROM {unit}s")
    return np.array([v for v, _ in origins], str), np.array([*(n for _, n in origins), count])
