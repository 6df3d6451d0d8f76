"""The job that reads text on screen: a glance at each keyframe, a closer look if it shows any."""

import bisect
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotdex.library.records import FileRecord, Piece
from shotdex.media.decode import picture_at
from shotdex.media.info import MediaInfo
from shotdex.media.jpeg import from_jpeg
from shotdex.models.ocr import TextReader
from shotdex.shots import exposure
from shotdex.shots.stored import count_keyframes, read_changes
from shotdex.shots.subject import subject_of
from shotdex.store.database import reading
from shotdex.store.jobs import Job
from shotdex.text.passages import SCREEN_TEXT, Passage, creating_passages, store_unit
from shotdex.workers import isolated

_CLOSE_LOOK_PIXELS = 1280
_GLANCED_LINES, _READ_LINES = 4, 40
# The reader's confidence: that there is text at a glance, and that a line is read right.
_IS_TEXT, _IS_RIGHT = 0.7, 0.85
_SAME_TEXT = 0.92
_PLAIN_LEVELS, _PLAIN_SHARE = 12, 0.6
_FRAME_SECONDS = 0.5


class _Source(NamedTuple):
    """While `files` are out of reach, the keyframes are read as they are."""

    piece: Piece
    info: MediaInfo
    files: list[FileRecord]


class _Keyframe(NamedTuple):
    """It stands for `start` to `end`, and has a `time` if it is a frame of the file.

    `is_change` says that the picture changes at either, within the shot.
    """

    time: float | None
    start: float
    end: float
    is_change: bool
    jpeg: bytes


def recognise_screen_text(job: Job, decoded: Path) -> None:
    catalogue = job.library.catalogue
    sources = [
        _Source(piece, catalogue.info(piece.video), catalogue.files_of(piece.video))
        for piece in catalogue.pieces(job.batch)
    ]
    with creating_passages(job.output) as database, ThreadPoolExecutor(job.threads) as pool:
        if count_keyframes(decoded):
            found = pool.map(partial(_read_piece, job, decoded, TextReader()), sources)
            for done, passages in enumerate(found, 1):
                store_unit(database, str(done), passages)
                job.report(done / len(sources))


def _read_piece(job: Job, decoded: Path, reader: TextReader, source: _Source) -> list[Passage]:
    passages: list[Passage] = []
    last_glance, text = "", ""
    for time, start, end, is_change, jpeg in _keyframes(decoded, source.piece):
        rgb = from_jpeg(jpeg)
        boxes, is_plain = reader.boxes(rgb), _is_plain(rgb)
        lines = reader.read(rgb, boxes, _GLANCED_LINES)
        glance = " ".join(line.text for line in lines if line.confidence >= _IS_TEXT)
        # Many unreadable lines are small print, and so may be what changes on a plain slide.
        if not glance and len(boxes) < _GLANCED_LINES and not (is_change and is_plain):
            continue
        # A logo stays for many keyframes, and is read closely once. On a slide, the line that has
        # changed may be one that a glance passes over.
        if not glance or is_change or is_plain or not _says_the_same(glance, last_glance):
            if (larger := _larger(job, source, time, rgb)) is not None:
                rgb = exposure.brightened(larger, exposure.gain(larger))
                boxes = reader.boxes(rgb)
            if larger is not None or len(boxes) > _GLANCED_LINES:
                lines = reader.read(rgb, boxes, _READ_LINES)
            text = " ".join(line.text for line in lines if line.confidence >= _IS_RIGHT)
            last_glance = glance
        if passages and passages[-1].text == text and passages[-1].end == start:
            passages[-1] = passages[-1]._replace(end=end)
        elif text:
            passages.append(Passage(source.piece.video, SCREEN_TEXT, "", start, end, text))
    return passages


def _says_the_same(one: str, other: str) -> bool:
    """A misread letter makes no difference, but a changed number does."""
    same_digits = list(filter(str.isdigit, one)) == list(filter(str.isdigit, other))
    return same_digits and SequenceMatcher(None, one, other).ratio() >= _SAME_TEXT


def _is_plain(rgb: np.ndarray) -> bool:
    """Whether most of the picture is one colour, as a slide is."""
    pixels = rgb[::8, ::8].reshape(-1, 3)
    is_usual = np.abs(pixels - np.median(pixels, axis=0)).max(axis=1) <= _PLAIN_LEVELS
    return bool(is_usual.mean() > _PLAIN_SHARE)


def _keyframes(decoded: Path, piece: Piece) -> Iterator[_Keyframe]:
    """Close-ups are left out, as the keyframe beside each shows the same."""
    span = "video = :video AND time >= :start AND time < :end"
    with reading(decoded) as database:

        def rows(query: str) -> list[tuple]:
            return database.execute(query, piece._asdict()).fetchall()

        keyframes = rows(f"SELECT time, given_shot, jpeg FROM keyframes WHERE {span} ORDER BY time")
        cuts = [time for (time,) in rows(f"SELECT time FROM boundaries WHERE {span}")]
        changes = {t for t in read_changes(database, piece.video) if piece.start <= t < piece.end}
        given = {
            r[0]: r[1:] for r in rows("SELECT id, start, end FROM given_shots WHERE video = :video")
        }
        [(reached,)] = rows("SELECT reached FROM pieces WHERE video = :video AND start = :start")
        [(first_frame,)] = rows(f"SELECT coalesce(min(time), 0) FROM samples WHERE {span}")
    keyframes = [keyframe for keyframe in keyframes if not subject_of(keyframe[2])]
    # At a variable frame rate, a slide's one frame may last far into the next piece.
    start = first_frame if first_frame > piece.start + _FRAME_SECONDS else piece.start
    end = piece.end if abs((reached or 0.0) - piece.end) < _FRAME_SECONDS else reached or 0.0
    known = sorted({start, end, *cuts, *changes})
    halfway = [
        round((before + after) / 2, 3)
        for (before, *_), (after, *_) in pairwise(keyframes)
        if bisect.bisect_right(known, before) == bisect.bisect_right(known, after)
    ]
    edges = sorted({*known, *halfway})
    for time, shot, jpeg in keyframes:
        place = bisect.bisect_right(edges, time)
        start, end = edges[max(place - 1, 0)], edges[min(place, len(edges) - 1)]
        is_change = not changes.isdisjoint((start, end))
        if shot in given:
            yield _Keyframe(None, given[shot][0], given[shot][1], is_change, jpeg)
        else:
            yield _Keyframe(time, start, end, is_change, jpeg)


def _larger(
    job: Job, source: _Source, time: float | None, keyframe: np.ndarray
) -> np.ndarray | None:
    """The same frame from the file, if that has more to show."""
    size = max(source.info.width, source.info.height)
    if time is not None and size > 1.15 * max(keyframe.shape):
        with job.reopening(source.files) as path:
            if path:
                return isolated(picture_at, path, source.info, time - 1e-4, _CLOSE_LOOK_PIXELS)
    return None
