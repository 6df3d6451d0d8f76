"""Timed text with its source, and the SQLite file that every text stage stores it in."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from shotdex.library.database import creating, reading

SUBTITLES, SPEECH, SCREEN_TEXT = "subtitles", "speech", "screen-text"
TITLE, DESCRIPTION, CHAPTER = "title", "description", "chapter"
SOURCES = (SUBTITLES, SPEECH, SCREEN_TEXT, TITLE, DESCRIPTION, CHAPTER)

# `unit` is the piece of work that found a row; see shards.py.
_SCHEMA = """
CREATE TABLE passages (video TEXT, source TEXT, track TEXT, start REAL, end REAL, text TEXT,
                       unit TEXT);
CREATE TABLE units (key TEXT PRIMARY KEY, problem TEXT);
CREATE INDEX passages_by_video ON passages (video);
"""


class Passage(NamedTuple):
    """`video` is the library's id. One without times speaks of the whole video.

    `track` tells apart several texts of one source, usually by their language.
    """

    video: str
    source: str
    track: str
    start: float | None
    end: float | None
    text: str


def creating_passages(path: Path) -> AbstractContextManager[sqlite3.Connection]:
    return creating(path, _SCHEMA)


def store_unit(
    database: sqlite3.Connection, key: str, passages: Iterable[Passage], problem: str = ""
) -> None:
    database.execute("INSERT INTO units VALUES (?, ?)", (key, storable(problem)))
    rows = ((*p[:2], storable(p.track), p.start, p.end, storable(p.text), key) for p in passages)
    database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def storable(text: str) -> str:
    """File names and JSON can hold lone surrogates, which are not Unicode text."""
    return text.encode(errors="replace").decode().replace("\0", " ")


def read_passages(path: Path, video: str | None = None) -> Iterator[Passage]:
    """All, or one video's; a track's passages are together and in order."""
    query = "SELECT video, source, track, start, end, text FROM passages"
    query += " WHERE video = :video" if video else ""
    with reading(path) as database:
        yield from map(Passage._make, database.execute(f"{query} ORDER BY rowid", {"video": video}))


def read_unit(database: sqlite3.Connection, video: str, key: str) -> list[Passage]:
    query = """SELECT video, source, track, start, end, text FROM passages
               WHERE video = ? AND unit = ? ORDER BY rowid"""
    return list(map(Passage._make, database.execute(query, (video, key))))


def read_units(path: Path) -> dict[str, str]:
    """The problem of each unit that was done; mostly none."""
    with reading(path) as database:
        return dict(database.execute("SELECT * FROM units"))
