"""The catalogue: which paths hold which videos, and which batches hold those."""

import json
import math
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Literal, NamedTuple

from shotdex.errors import UserError
from shotdex.library.artifacts import STORE
from shotdex.library.prescription import Prescription
from shotdex.media.info import MediaInfo
from shotdex.storage import digest

FORMAT_VERSION = 1
FILE_NAME = "catalogue.sqlite"

# Paths are bytes, because a legal file name need not be text in any encoding.
_SCHEMA = f"""
BEGIN;
CREATE TABLE roots (path BLOB PRIMARY KEY);
CREATE TABLE files (path BLOB PRIMARY KEY, state TEXT NOT NULL, signature TEXT, inode TEXT,
                    content TEXT, video TEXT, reason TEXT NOT NULL);
CREATE INDEX files_by_video ON files (video);
CREATE TABLE videos (id TEXT PRIMARY KEY, info TEXT NOT NULL, prescription TEXT);
CREATE TABLE batches (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
CREATE TABLE pieces (batch TEXT NOT NULL, video TEXT NOT NULL, start REAL NOT NULL,
                     end REAL NOT NULL, seconds REAL NOT NULL, PRIMARY KEY (video, start));
CREATE INDEX pieces_by_batch ON pieces (batch);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_LIVE = "video IN (SELECT video FROM files)"
# A video with prescribed shots takes its facts from the one named after its file's content.
_DEAD = """id NOT IN (SELECT video FROM files WHERE video NOT NULL
                      UNION SELECT content FROM files WHERE video NOT NULL)"""


class FileRecord(NamedTuple):
    """`signature` is the file's size and times: while they hold, so does `content`."""

    path: Path
    state: Literal["present", "missing", "skipped", "ignored", "removed"]
    signature: str | None = None
    inode: str | None = None
    content: str | None = None
    video: str | None = None
    reason: str = ""


class Piece(NamedTuple):
    """The frames of a video with `start <= time < end`; the last piece has no end."""

    video: str
    start: float = 0.0
    end: float = math.inf
    seconds: float = 0.0


class Catalogue:
    """A video is live while any path, present or missing, points to it."""

    def __init__(self, library: Path, create: bool = False) -> None:
        path = library / FILE_NAME
        is_there = path.is_file()
        if create:
            library.mkdir(parents=True, exist_ok=True)
        elif not is_there:
            raise UserError(f"no library in {library} yet: run `shotdex index FOLDER` first")
        self.database = sqlite3.connect(path, timeout=60, check_same_thread=False)
        try:
            (version,) = self.database.execute("PRAGMA user_version").fetchone()
        except sqlite3.DatabaseError as error:
            raise _unreadable(path, error) from error
        if version > FORMAT_VERSION:
            raise UserError(f"the library in {library} needs a newer shotdex (format {version})")
        if version == 0 and is_there and (library / STORE).exists():
            raise _unreadable(path, "it is empty")
        if version == 0:
            self.database.executescript(_SCHEMA)

    def roots(self) -> list[Path]:
        return [_path(raw) for (raw,) in self.database.execute("SELECT path FROM roots ORDER BY 1")]

    def files(self) -> list[FileRecord]:
        rows = self.database.execute("SELECT * FROM files ORDER BY path")
        return [FileRecord(_path(raw), *rest) for raw, *rest in rows]

    def files_in_state(self, *states: str) -> list[tuple[str, str, str | None, str]]:
        """Path, state, video and reason; much quicker than `files`, which makes `Path`s."""
        query = """SELECT path, state, video, reason FROM files
                   WHERE state IN (SELECT value FROM json_each(?)) ORDER BY path"""
        rows = self._rows(query, json.dumps(states))
        return [(os.fsdecode(raw), state, video, reason) for raw, state, video, reason in rows]

    def files_of(self, video: str) -> list[FileRecord]:
        """Every path of a video, those that are present first."""
        query = "SELECT * FROM files WHERE video = ? ORDER BY state = 'missing', path"
        return [FileRecord(_path(raw), *rest) for raw, *rest in self._rows(query, video)]

    def paths(self, video: str) -> list[Path]:
        return [record.path for record in self.files_of(video)]

    def paths_by_video(self, videos: Iterable[str]) -> dict[str, list[str]]:
        """Like `paths` for many at once; any other video has none."""
        query = """SELECT video, path FROM files WHERE video IN (SELECT value FROM json_each(?))
                   ORDER BY state = 'missing', path"""
        paths = defaultdict(list)
        for video, raw in self._rows(query, json.dumps(list(videos))):
            paths[video].append(os.fsdecode(raw))
        return paths

    def info(self, video: str) -> MediaInfo:
        [(info,)] = self._rows("SELECT info FROM videos WHERE id = ?", video)
        return MediaInfo(**json.loads(info))

    def infos(self) -> dict[str, MediaInfo]:
        """Every video ever seen, live or not."""
        rows = self.database.execute("SELECT id, info FROM videos ORDER BY id")
        return {video: MediaInfo(**json.loads(info)) for video, info in rows}

    def prescription(self, video: str) -> Prescription | None:
        [(text,)] = self._rows("SELECT prescription FROM videos WHERE id = ?", video)
        return Prescription.from_json(text) if text else None

    def pieces(self, batch: str) -> list[Piece]:
        query = "SELECT video, start, end, seconds FROM pieces WHERE batch = ? ORDER BY 1, 2"
        return [Piece(*row) for row in self._rows(query, batch)]

    def live_batches(self) -> dict[str, set[str]]:
        """The live videos of each batch. What else a batch's artifacts hold is to be ignored."""
        videos = defaultdict(set)
        for batch, video in self._rows(f"SELECT batch, video FROM pieces WHERE {_LIVE} ORDER BY 1"):
            videos[batch].add(video)
        return dict(videos)

    def batch_seconds(self) -> dict[str, float]:
        return dict(self._rows(f"SELECT batch, sum(seconds) FROM pieces WHERE {_LIVE} GROUP BY 1"))

    def state(self) -> str:
        return state_of(self.live_batches())

    def batch_ids(self) -> set[str]:
        """Those that hold any video, live or not."""
        return {batch for (batch,) in self._rows("SELECT DISTINCT batch FROM pieces")}

    def next_batch_id(self, pieces: list[Piece]) -> str:
        [(number,)] = self._rows("SELECT coalesce(max(number), 0) + 1 FROM batches")
        return f"{number:06}-{digest(pieces)[:10]}"

    def has_dead(self) -> bool:
        return bool(self._rows(f"SELECT id FROM videos WHERE {_DEAD} LIMIT 1"))

    def present_paths(self) -> dict[str, str]:
        """The video at each path that is present."""
        return {path: video for path, _, video, _ in self.files_in_state("present") if video}

    def stills(self) -> set[str]:
        query = "SELECT id FROM videos WHERE json_extract(info, '$.kind') = 'still'"
        return {video for (video,) in self._rows(query)}

    def live_videos(self) -> set[str]:
        return {video for (video,) in self._rows("SELECT video FROM files WHERE video NOT NULL")}

    def present_videos(self) -> set[str]:
        return {video for (video,) in self._rows("SELECT video FROM files WHERE state = 'present'")}

    def unbatched(self) -> list[str]:
        """Videos that are present and in no batch, in the order of their paths."""
        query = """SELECT video FROM files WHERE state = 'present'
                   AND video NOT IN (SELECT video FROM pieces) GROUP BY video ORDER BY min(path)"""
        return [video for (video,) in self._rows(query)]

    # The methods below write, inside a transaction that the caller opens on `database`.

    def set_roots(self, roots: Iterable[Path]) -> None:
        self.database.execute("DELETE FROM roots")
        self.database.executemany("INSERT INTO roots VALUES (?)", [[bytes(r)] for r in roots])

    def put_files(self, records: Iterable[FileRecord]) -> None:
        rows = [(bytes(record.path), *record[1:]) for record in records]
        self.database.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def drop_files(self, paths: Iterable[Path]) -> None:
        self.database.executemany("DELETE FROM files WHERE path = ?", [[bytes(p)] for p in paths])

    def put_video(self, video: str, info: MediaInfo, prescription: Prescription | None) -> None:
        row = (video, json.dumps(asdict(info)), prescription and prescription.to_json())
        self.database.execute("REPLACE INTO videos VALUES (?, ?, ?)", row)

    def add_batch(self, pieces: list[Piece]) -> None:
        batch = self.next_batch_id(pieces)
        self.database.execute("INSERT INTO batches VALUES (NULL, ?)", [batch])
        rows = [(batch, *piece) for piece in pieces]
        self.database.executemany("INSERT INTO pieces VALUES (?, ?, ?, ?, ?)", rows)

    def drop_batches(self, batches: Iterable[str]) -> None:
        """Their numbers stay taken, so that an id never names two batches."""
        self.database.executemany("DELETE FROM pieces WHERE batch = ?", [[b] for b in batches])

    def forget_dead(self) -> None:
        self.database.execute(f"DELETE FROM pieces WHERE ({_LIVE}) IS NOT TRUE")
        self.database.execute(f"DELETE FROM videos WHERE {_DEAD}")

    def unbatch(self, video: str) -> None:
        self.database.execute("DELETE FROM pieces WHERE video = ?", [video])

    def _rows(self, query: str, *values: object) -> list[tuple]:
        return self.database.execute(query, values).fetchall()


def is_batch_id(key: str) -> bool:
    return "-" in key


def state_of(live_batches: Mapping[str, set[str]]) -> str:
    """Names the set of live videos, and so the artifacts that span the library."""
    return digest({batch: sorted(videos) for batch, videos in live_batches.items()})


def _unreadable(path: Path, why: object) -> UserError:
    advice = "restore it from a backup, or delete it and index your folders again"
    return UserError(f"{path} cannot be read ({why}): {advice}")


def _path(raw: bytes) -> Path:
    return Path(os.fsdecode(raw))
