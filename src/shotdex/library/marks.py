"""What users mark. It cannot be rebuilt, so it lies in one file, apart from the artifacts.

Marks name videos by content and moments by time, so they outlive renaming and re-indexing.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from shotdex.errors import UserError
from shotdex.library.identity import content_id
from shotdex.library.library import Library

FILE_NAME = "marks.sqlite"

Verdict = Literal["positive", "negative", "skip"]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS not_copies (first TEXT, second TEXT, PRIMARY KEY (first, second));
CREATE TABLE IF NOT EXISTS topics (number INTEGER PRIMARY KEY, key TEXT UNIQUE, name TEXT);
CREATE TABLE IF NOT EXISTS judgments (topic INTEGER, video TEXT, start REAL, end REAL,
                                      verdict TEXT, PRIMARY KEY (topic, video, start, end));
"""


class Judged(NamedTuple):
    """`name` is a topic's words or a concept, `topic` its lasting number, and `video` an id."""

    topic: int
    name: str
    video: str
    start: float
    end: float
    verdict: Verdict


class Marks:
    def __init__(self, library: Library) -> None:
        self._library, self.path = library, library.folder / FILE_NAME

    def not_copies(self) -> set[frozenset[str]]:
        """The pairs of video ids that were marked "not a copy"."""
        return set(map(frozenset, self._rows("SELECT * FROM not_copies")))

    def set_not_copy(self, video: str, other: str, marked: bool = True) -> None:
        add = "REPLACE INTO not_copies VALUES (?, ?)"
        drop = "DELETE FROM not_copies WHERE first = ? AND second = ?"
        with self._opened("rwc") as database:
            database.execute(add if marked else drop, sorted([video, other]))

    def dismissal(self) -> Callable[[Path, Path], bool]:
        """Tells whether a query file and a library file were marked "not a copy"."""
        pairs = self.not_copies()
        known = {r.path: r.video for r in self._library.catalogue.files()} if pairs else {}
        marked = {video for pair in pairs for video in pair}

        @cache
        def video_of(path: Path) -> str:
            return known.get(path) or content_id(path)

        return lambda query, file: (
            known.get(file) in marked and {video_of(query), video_of(file)} in pairs
        )

    def judgments(self, name: str | None = None) -> list[Judged]:
        query = """SELECT number, name, video, start, end, verdict
                   FROM judgments JOIN topics ON topic = number
                   WHERE :key IS NULL OR key = :key ORDER BY number, video, start"""
        return list(map(Judged._make, self._rows(query, key=name and _key(name))))

    def judge(
        self, name: str, video: str, start: float, end: float, verdict: Verdict | None
    ) -> None:
        """A verdict of None takes the mark back. Case and spacing do not tell names apart."""
        if not (key := _key(name)):
            raise UserError("name the topic or concept that is being judged")
        with self._opened("rwc") as database:
            named = (key, " ".join(name.split()))
            database.execute("INSERT OR IGNORE INTO topics VALUES (NULL, ?, ?)", named)
            [(topic,)] = database.execute("SELECT number FROM topics WHERE key = ?", [key])
            where = (topic, video, start, end)
            if verdict:
                database.execute("REPLACE INTO judgments VALUES (?,?,?,?,?)", (*where, verdict))
            else:
                drop = "DELETE FROM judgments WHERE (topic, video, start, end) = (?, ?, ?, ?)"
                database.execute(drop, where)

    def _rows(self, query: str, **values: object) -> list[tuple]:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        with self._opened("rw") as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _opened(self, mode: Literal["rw", "rwc"]) -> Iterator[sqlite3.Connection]:
        try:
            address = f"{self.path.as_uri()}?mode={mode}"
            with closing(sqlite3.connect(address, timeout=30, uri=True)) as database, database:
                if mode == "rwc":
                    database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
                yield database
        except sqlite3.DatabaseError as error:
            raise UserError(f"{self.path} cannot be used: {error}") from error


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
