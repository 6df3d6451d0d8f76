"""The one pass over a video's frames, which gives boundaries, keyframes and samples."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2

from shotdex.errors import MediaError
from shotdex.library.catalogue import Piece
from shotdex.library.decoded import DecodedPiece
from shotdex.library.prescription import Prescription
from shotdex.media.decode import frames
from shotdex.media.info import MediaInfo
from shotdex.media.probe import stored_until
from shotdex.shots.detector import CONTEXT_SECONDS, ShotDetector
from shotdex.shots.given import GivenShots
from shotdex.shots.keyframes import KeyframePicker, KeyframeSettings
from shotdex.shots.samples import Sampler

# Headers round durations, and sound may outlast pictures, so a small shortfall means nothing.
_SHORTFALL_SECONDS = 0.75


@dataclass(frozen=True)
class Task:
    """One piece to decode. Without `keyframes`, only its boundaries are found."""

    path: Path
    info: MediaInfo
    piece: Piece
    keyframes: KeyframeSettings | None = None
    prescription: Prescription | None = None


def decode_all(tasks: Sequence[Task], threads: int) -> Iterator[DecodedPiece]:
    """Decode in parallel, yielding in the order of `tasks`."""
    workers = min(threads, len(tasks))
    decode = partial(decode_piece, threads=max(1, threads // max(workers, 1)))
    if workers <= 1:
        yield from map(decode, tasks)
        return
    pool = ProcessPoolExecutor(workers, initializer=cv2.setNumThreads, initargs=(0,))
    try:
        yield from pool.map(decode, tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def decode_piece(task: Task, threads: int = 1) -> DecodedPiece:
    decoded = DecodedPiece(task.piece)
    if task.info.kind == "audio":
        decoded.reached = task.info.duration
        return decoded
    try:
        if task.prescription and task.keyframes:
            _follow_given_shots(
                task, GivenShots(task.prescription, task.keyframes), decoded, threads
            )
        else:
            _find_shots(task, decoded, threads)
        decoded.problem = _shortfall(task, decoded.reached)
    except MediaError as error:
        decoded.problem = str(error)
    return decoded


def _find_shots(task: Task, decoded: DecodedPiece, threads: int) -> None:
    piece, moving = task.piece, task.info.kind == "video"
    start = piece.start or -math.inf  # a first frame may be stamped just before zero
    detector, sampler = ShotDetector(), Sampler()
    picker = task.keyframes and KeyframePicker(task.keyframes)
    for frame in frames(
        task.path, task.info, start - CONTEXT_SECONDS, piece.end + CONTEXT_SECONDS, threads
    ):
        if moving:
            detector.feed(frame)
        if start <= frame.time < piece.end:
            decoded.reached = round(frame.time + frame.duration, 6)
            if picker:
                picker.feed(frame)
                sampler.feed(frame)

    transitions = detector.finish() if moving else []
    decoded.boundaries = [t.time for t in transitions if start <= t.time < piece.end]
    decoded.samples = list(sampler.samples)
    if picker:
        starts = [-math.inf, *(transition.end for transition in transitions)]
        ends = [*(transition.start for transition in transitions), math.inf]
        for steady in zip(starts, ends, strict=True):
            decoded.keyframes += picker.pick(*steady, even_black=not moving)


def _follow_given_shots(task: Task, given: GivenShots, decoded: DecodedPiece, threads: int) -> None:
    sampler = Sampler()
    for frame in frames(task.path, task.info, -math.inf, threads=threads):
        decoded.reached = round(frame.time + frame.duration, 6)
        given.feed(frame)
        sampler.feed(frame)
    decoded.given_shots, decoded.keyframes = given.finish()
    decoded.samples = list(sampler.samples)


def _shortfall(task: Task, reached: float | None) -> str:
    """Say so if the file ends well before its header promised."""
    promised = task.info.duration
    if task.piece.end < math.inf or promised - (reached or 0) <= _SHORTFALL_SECONDS:
        return ""
    stored = stored_until(task.path)
    if promised - stored <= _SHORTFALL_SECONDS:
        return ""
    return f"truncated: holds {stored:.1f} of {promised:.1f} seconds"
