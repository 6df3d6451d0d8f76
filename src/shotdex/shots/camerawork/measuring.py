"""Measure a decoded batch's camerawork. It needs only what is stored, and no video file."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path

import cv2
import numpy as np

from shotdex.shots.camerawork.movement import MOVEMENTS, movements
from shotdex.shots.camerawork.tracking import background_steps
from shotdex.shots.subject import subject_of
from shotdex.store.database import reading

_EDGES = """SELECT video, time FROM boundaries UNION SELECT video, start FROM pieces
            UNION SELECT video, start FROM given_shots UNION SELECT video, end FROM given_shots
            UNION SELECT video, reached FROM pieces WHERE reached > 0 ORDER BY 2"""
_SAMPLES = "SELECT time, jpeg FROM samples WHERE video = ? AND time >= ? AND time < ? ORDER BY time"
_SAMPLES_AT_ONCE = 720
# What a photo counts for. A shot that is so long and has one sample is a held frame.
_HELD_SECONDS = 1.0


def keyframe_seconds(decoded: Path, framings: np.ndarray) -> np.ndarray:
    """(keyframes, LABELS): how long each lasts in the part of its shot nearest to each keyframe."""
    moving = np.zeros((len(framings), len(MOVEMENTS)))
    lengths, framed_like = np.zeros(len(framings)), np.arange(len(framings))
    with reading(decoded) as database:
        for (video, start, end), keyframes in _shots(database):
            rows, times, is_cut_out = (np.array(column) for column in zip(*keyframes, strict=True))
            if len(whole := np.flatnonzero(~is_cut_out)):
                for number in np.flatnonzero(is_cut_out):  # whose vector would say "close"
                    nearest = whole[np.abs(times[whole] - times[number]).argmin()]
                    framed_like[rows[number]] = rows[nearest]
            samples = database.execute(_SAMPLES, (video, start, end)).fetchall()
            halfway = (times[1:] + times[:-1]) / 2
            end = end if np.isfinite(end) else times[-1] + _HELD_SECONDS
            lengths[rows] = np.diff([start, *halfway, end])
            if len(samples) > 1:
                middles, seconds = movement_seconds(samples)
                np.add.at(moving, rows[halfway.searchsorted(middles)], seconds)
            elif samples and end - start >= _HELD_SECONDS:
                moving[rows, MOVEMENTS.index("still")] = lengths[rows]
    return np.hstack([moving, framings[framed_like] * lengths[:, None]]).astype(np.float32)


def movement_seconds(samples: Sequence[tuple[float, bytes]]) -> tuple[np.ndarray, np.ndarray]:
    """For the steps between two or more samples: their times, and (steps, MOVEMENTS) seconds."""
    times, steps = np.array([time for time, _ in samples]), []
    for first in range(0, len(samples) - 1, _SAMPLES_AT_ONCE):
        jpegs = (
            np.frombuffer(s[1], np.uint8) for s in samples[first : first + _SAMPLES_AT_ONCE + 1]
        )
        steps.append(
            background_steps([np.asarray(cv2.imdecode(j, cv2.IMREAD_GRAYSCALE)) for j in jpegs])
        )
    seconds = np.diff(times).clip(1e-3)
    return times[1:] - seconds / 2, movements(seconds, np.vstack(steps)) * seconds[:, None]


def _shots(
    database: sqlite3.Connection,
) -> Iterator[tuple[tuple[str, float, float], list[tuple[int, float, bool]]]]:
    """Each shot's video, start and end within one piece, with its keyframes.

    A keyframe is its row, its time, and whether the model saw only a subject within it.
    """
    edges, found = defaultdict[str, list[float]](lambda: [0.0]), defaultdict(list)
    for video, time in database.execute(_EDGES):
        edges[video].append(max(time, 0.0))
    for row, video, time, jpeg in database.execute("SELECT row, video, time, jpeg FROM keyframes"):
        own = edges[video]
        after = max(bisect_right(own, time), 1)
        shot = video, own[after - 1], own[after] if after < len(own) else np.inf
        found[shot].append((row, time, bool(subject_of(jpeg))))
    return ((shot, sorted(found[shot], key=itemgetter(1))) for shot in sorted(found))
