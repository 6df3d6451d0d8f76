"""What users mark. It cannot be rebuilt, so it lies apart from the artifacts, with a copy.

Marks name videos by content and moments by time, so they outlive renaming and re-indexing.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from shotdex.errors import UserError
from shotdex.library import backup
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
        with self._writing() as database:
            database.execute(add if marked else drop, sorted([video, other]))

    def dismissal(self) -> Callable[[Path, Path], bool]:
        """Tells whether a query file and a library file were marked "not a copy"."""
        pairs = self.not_copies()
        known = self._library.catalogue.videos_by_path() if pairs else {}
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
        with self._writing() as database:
            named = (key, " ".join(name.split()))
            database.execute("INSERT OR IGNORE INTO topics VALUES (NULL, ?, ?)", named)
            [(topic,)] = database.execute("SELECT number FROM topics WHERE key = ?", [key])
            where = (topic, video, start, end)
            if verdict:
                database.execute("REPLACE INTO judgments VALUES (?,?,?,?,?)", (*where, verdict))
            else:
                drop = "DELETE FROM judgments WHERE (topic, video, start, end) = (?, ?, ?, ?)"
                database.execute(drop, where)

    def back_up(self) -> None:
        """Restore the file from its copy, or the copy from the file, if either needs it."""
        if backup.was_written(self.path):
            with self._writing():
                pass

    def _rows(self, query: str, **values: object) -> list[tuple]:
        if not backup.was_written(self.path):
            return []
        with self._opened(backup.readable(self.path)) as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        from filelock import FileLock

        with FileLock(self.path.with_suffix(".lock")):
            if backup.was_written(self.path):
                backup.mend(self.path)
            with self._opened(self.path) as database:
                database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
                yield database
            backup.back_up(self.path)

    @contextmanager
    def _opened(self, path: Path) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(path, timeout=30)) as database, database:
                yield database
        except sqlite3.DatabaseError as error:
            raise UserError(f"{self.path} cannot be used: {error}") from error


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
