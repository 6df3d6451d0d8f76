"""The one pass over a video's frames, which gives boundaries, keyframes and samples."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import av
from threadpoolctl import threadpool_limits

from shotdex.errors import MediaError
from shotdex.library.catalogue import Piece
from shotdex.library.decoded import DecodedPiece
from shotdex.library.prescription import Prescription
from shotdex.media.decode import frames, frames_around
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


def decode_all(
    tasks: Sequence[Task], threads: int, isolate: bool = False
) -> Iterator[DecodedPiece]:
    """Decode in parallel, yielding in the order of `tasks`.

    In worker processes, which `isolate` uses even for one, a file that crashes the decoder
    costs only that file.
    """
    workers = min(threads, len(tasks))
    decode = partial(decode_piece, threads=max(1, threads // max(workers, 1)))
    if workers <= 1 and not isolate:
        with threadpool_limits(1):
            yield from map(decode, tasks)
        return
    done = 0
    while done < len(tasks):
        try:
            for decoded in _in_processes(decode, tasks[done:], workers):
                done += 1
                yield decoded
        except BrokenProcessPool:
            try:  # any of those running may be the cause, so the first is tried alone
                yield from _in_processes(decode, tasks[done : done + 1], 1)
            except BrokenProcessPool:
                # It may have been killed for lack of memory, so a later run tries again.
                yield DecodedPiece(tasks[done].piece, problem="the decoder crashed", retry=True)
            done += 1


def _in_processes(
    decode: Callable[[Task], DecodedPiece], tasks: Sequence[Task], workers: int
) -> Iterator[DecodedPiece]:
    # The detector's matrices are so small that BLAS threads would spend their time waiting.
    pool = ProcessPoolExecutor(workers, initializer=threadpool_limits, initargs=(1,))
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
        return DecodedPiece(task.piece, problem=str(error))
    except av.FFmpegError as error:
        return DecodedPiece(task.piece, problem=f"its pictures cannot be read: {error.strerror}")
    return decoded


def _find_shots(task: Task, decoded: DecodedPiece, threads: int) -> None:
    piece, moving = task.piece, task.info.kind == "video"
    start = piece.start or -math.inf  # a first frame may be stamped just before zero
    detector, sampler = ShotDetector(), Sampler()
    picker = task.keyframes and KeyframePicker(task.keyframes)
    for frame in frames_around(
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
