"""What users mark. It cannot be rebuilt, so it lies apart from the artifacts, with a copy.

Marks name videos by content and moments by time, so they outlive renaming and re-indexing.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from shotdex.errors import UserError
from shotdex.library import backup
from shotdex.library.identity import content_id
from shotdex.library.library import Library
from shotdex.storage import digest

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
        """The pairs that were marked "not a copy". Each side is a video's id, or `_file_name`'s."""
        return set(map(frozenset, self._rows("SELECT * FROM not_copies")))

    def set_not_copy(
        self, video: str, other: str, marked: bool = True, paths: tuple[Path, Path] | None = None
    ) -> None:
        """With the two files' `paths`, other files with the same bytes are left as they are."""
        ours, theirs = (self._file_names(each) for each in (video, other))
        every = {frozenset([a, b]) for a in ours.values() for b in theirs.values() if a != b}
        chosen = every
        if paths and paths[0] in ours and paths[1] in theirs:
            chosen = {frozenset([ours[paths[0]], theirs[paths[1]]])}
        with self._writing() as database:
            rows = database.execute("SELECT * FROM not_copies").fetchall()
            old = [row for row in rows if {s.partition(":")[0] for s in row} == {video, other}]
            pairs = set(map(frozenset, old))
            before = {pair for pair in every if _is_among(pair, pairs)}
            after = before | chosen if marked else before - chosen
            database.executemany("DELETE FROM not_copies WHERE first = ? AND second = ?", old)
            # What holds for all the files is said of their contents, and so outlives renaming.
            whole = after == every and (marked or after)
            new = [[video, other]] if whole else after
            database.executemany("INSERT INTO not_copies VALUES (?, ?)", map(sorted, new))

    def dismissal(self) -> Callable[[Path, Path], bool]:
        """Tells whether a query file and a library file were marked "not a copy"."""
        pairs = self.not_copies()
        known = self._library.catalogue.videos_by_path() if pairs else {}
        marked = {side.partition(":")[0] for pair in pairs for side in pair}

        @cache
        def name_of(path: Path) -> str:
            return _file_name(known.get(path) or content_id(path), path)

        def is_dismissed(query: Path, file: Path) -> bool:
            if known.get(file) not in marked:
                return False
            # A mark between twins in the library says nothing of a third from outside.
            if query not in known and name_of(query).startswith(known[file]):
                return False
            return _is_among([name_of(query), name_of(file)], pairs)

        return is_dismissed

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

    def _file_names(self, video: str) -> dict[Path, str]:
        """A video's only file goes by its id alone."""
        paths = self._library.catalogue.paths(video)
        return {path: _file_name(video, path) if len(paths) > 1 else video for path in paths}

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


def _file_name(video: str, path: Path) -> str:
    """Tells one of several files with the same bytes from the others."""
    return f"{video}:{digest(str(path))}"


def _is_among(files: Iterable[str], pairs: set[frozenset[str]]) -> bool:
    """Whether two files are a pair, either by its own name or by its content's."""
    ours, theirs = ((name, name.partition(":")[0]) for name in files)
    return any(frozenset([a, b]) in pairs for a in ours for b in theirs)


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
