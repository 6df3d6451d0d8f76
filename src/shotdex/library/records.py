"""What the catalogue knows of a file, and of a piece of a video."""

import math
import time
from pathlib import Path
from typing import Literal, NamedTuple

# A `removed` file is known so that it stays out. Of a `forgotten` one only the name counts: it
# keeps the subtitles named after it from passing to a video with a shorter name.
State = Literal["present", "missing", "skipped", "ignored", "removed", "forgotten"]


class FileRecord(NamedTuple):
    """`signature` is the file's size and times: while they hold, so does `content`.

    `sidecars` is JSON: the text found beside the file when it was last seen. A missing file has
    been so `since` a local time, and has a `drive` if its folder went with it. Once another drive
    or file has taken its place, `origin` is where it was, and `path` a name that no other has.
    """

    path: Path
    state: State
    signature: str | None = None
    inode: str | None = None
    content: str | None = None
    video: str | None = None
    reason: str = ""
    sidecars: str | None = None
    since: str | None = None
    drive: Path | None = None
    origin: Path | None = None

    @property
    def location(self) -> Path:
        """Where the file is when its drive is plugged in."""
        return self.origin or self.path

    @property
    def modified(self) -> str:
        """The local date in ISO 8601, as of the last scan that saw the file; empty if unknown."""
        if not self.signature:
            return ""
        return time.strftime("%Y-%m-%d", time.localtime(int(self.signature.split()[1]) // 10**9))

    @property
    def whereabouts(self) -> str:
        """Of a missing file, in words."""
        if self.drive:
            return f"plug in {self.drive}"
        gone = "another file is at this path" if self.origin else "no longer at this path"
        return self.reason or gone


class Folder(NamedTuple):
    """`identity` tells it from other folders that have had its path; None if nothing can."""

    identity: str | None
    is_mount: bool


class Piece(NamedTuple):
    """The frames of a video with `start <= time < end`; the last piece has no end."""

    video: str
    start: float = 0.0
    end: float = math.inf
    seconds: float = 0.0
