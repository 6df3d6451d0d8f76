"""Turn a decoded batch into fingerprints: described regions of its samples, and its landmarks."""

import itertools
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotdex.copies.footage import Footage, decoded
from shotdex.copies.landmarks import RATE, library_landmarks
from shotdex.copies.regions import DIMENSIONS, joined
from shotdex.copies.views import library_regions
from shotdex.errors import MediaError
from shotdex.library.catalogue import Catalogue, Piece
from shotdex.library.database import creating, reading
from shotdex.library.identity import unchanged_path
from shotdex.library.job import Job
from shotdex.media.audio import read_sound

PLACE = np.dtype([("time", "<f4"), ("box", "<f2", 4)])

_SCHEMA = """
CREATE TABLE fingerprints (video TEXT, start REAL, places BLOB, descriptors BLOB, landmarks BLOB);
CREATE INDEX fingerprints_by_video ON fingerprints (video, start);
"""
_DESCRIPTOR_SCALE = 200
_SAMPLES_AT_ONCE = 360
_SOUND_SECONDS_AT_ONCE = 600


class Fingerprints(NamedTuple):
    places: np.ndarray
    descriptors: np.ndarray
    landmarks: np.ndarray


def fingerprint_batch(job: Job) -> None:
    catalogue = job.library.catalogue
    pieces = catalogue.pieces(job.batch)
    with reading(job.input("decoded")) as samples, creating(job.output, _SCHEMA) as output:
        for done, piece in enumerate(pieces, 1):
            blobs = (*_pictures(samples, piece), _sound(catalogue, piece))
            output.execute("INSERT INTO fingerprints VALUES (?, ?, ?, ?, ?)", (*piece[:2], *blobs))
            job.report(done / len(pieces))


def read_fingerprints(batch: Path, video: str) -> Iterator[Fingerprints]:
    """Those of each piece of the video that is in the batch."""
    query = "SELECT places, descriptors, landmarks FROM fingerprints WHERE video = ? ORDER BY start"
    with reading(batch) as database:
        for places, descriptors, landmarks in database.execute(query, [video]):
            codes = np.frombuffer(descriptors, np.int8).reshape(-1, DIMENSIONS)
            yield Fingerprints(
                np.frombuffer(places, PLACE),
                codes / np.float32(_DESCRIPTOR_SCALE),
                np.frombuffer(landmarks, "<u8"),
            )


def _pictures(samples: sqlite3.Connection, piece: Piece) -> tuple[bytes, bytes]:
    query = (
        "SELECT time, jpeg FROM samples WHERE video = ? AND time >= ? AND time < ? ORDER BY time"
    )
    frames = decoded(samples.execute(query, (piece.video, piece.start or -np.inf, piece.end)))
    parts = []
    while len(part := Footage.of(itertools.islice(frames, _SAMPLES_AT_ONCE))):
        parts.append(library_regions(part))
    regions = joined(parts)
    places = np.empty(len(regions.times), PLACE)
    places["time"], places["box"] = regions.times, regions.boxes
    codes = np.clip(np.round(regions.descriptors * _DESCRIPTOR_SCALE), -127, 127)
    return places.tobytes(), codes.astype(np.int8).tobytes()


def _sound(catalogue: Catalogue, piece: Piece) -> bytes:
    info = catalogue.info(piece.video)
    path = unchanged_path(catalogue.files_of(piece.video)) if info.has_sound else None
    landmarks, end = b"", piece.start + piece.seconds
    with suppress(MediaError):  # `status` reports an unreadable file from the decoding stage
        for start in np.arange(piece.start, end, _SOUND_SECONDS_AT_ONCE).tolist() if path else ():
            assert path
            sound = read_sound(path, info, RATE, start, min(start + _SOUND_SECONDS_AT_ONCE, end))
            landmarks += library_landmarks(sound, start).astype("<u8").tobytes()
    return landmarks
