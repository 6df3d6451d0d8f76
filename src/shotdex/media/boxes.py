"""Reach the parts of QuickTime, MP4 and WAV headers that FFmpeg does not pass on."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from shotdex.errors import unreadable

# Both lie far above real headers, and bound what a damaged one can cost.
_MOST_BOXES, _MOST_BYTES = 1000, 1 << 22
_SIZE_IS_ELSEWHERE = 0xFFFFFFFF


class Box(NamedTuple):
    """A stretch of a file: the whole of it, or the content of a box or chunk."""

    file: BinaryIO
    start: int
    end: int

    def read(self, offset: int = 0, size: int = _MOST_BYTES) -> bytes:
        self.file.seek(self.start + offset)
        return self.file.read(max(0, min(size, self.end - self.start - offset)))

    def find(self, *names: bytes) -> Iterator["Box"]:
        """The QuickTime boxes at this path below it."""
        at = 0
        for _ in range(_MOST_BOXES):
            size, name, long_size = struct.unpack(">I4sQ", self.read(at, 16).ljust(16, b"\0"))
            header, size = (16, long_size) if size == 1 else (8, size or self.end - self.start - at)
            if size < header:
                return
            if name == names[0]:
                box = Box(
                    self.file, self.start + at + header, min(self.start + at + size, self.end)
                )
                yield from box.find(*names[1:]) if names[1:] else [box]
            if (at := at + size) >= self.end - self.start:
                return

    def content(self, *names: bytes) -> bytes:
        """Of the first box at this path; empty if there is none."""
        return next((box.read() for box in self.find(*names)), b"")

    def chunk(self, wanted: bytes) -> bytes:
        """The content of a WAV file's chunk; empty if it has none."""
        at = 12
        for _ in range(_MOST_BOXES):
            if len(header := self.read(at, 8)) < 8:
                break
            name, size = struct.unpack("<4sI", header)
            if name == wanted:
                return self.read(at + 8, min(size, _MOST_BYTES))
            if size == _SIZE_IS_ELSEWHERE:  # in RF64's first chunk
                size = min(int.from_bytes(self.read(28, 8), "little"), self.end)
            at += 8 + size + size % 2
        return b""


@contextmanager
def whole_file(path: Path) -> Iterator[Box]:
    try:
        with path.open("rb") as file:
            yield Box(file, 0, os.fstat(file.fileno()).st_size)
    except OSError as error:
        raise unreadable(error) from error
