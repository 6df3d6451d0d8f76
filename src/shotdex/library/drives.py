"""Tell whether a folder is the one that was at its path before, and if not, which drive has gone.

A drive is whatever comes and goes as a whole: a mounted disk, or a folder that was moved away.
"""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from shotdex.library.records import Folder

# From Linux's statx(2), which Python does not wrap.
_AT_FDCWD, _STATX_BTIME, _STATX_BYTES, _BTIME_OFFSET = -100, 0x800, 256, 80


class Folders:
    """The folders as they are now, beside those of the scan `before`."""

    def __init__(self, before: Mapping[Path, Folder]) -> None:
        self._before = before
        self._now = cache(_describe)

    def holding(self, files: Iterable[Path]) -> dict[Path, Folder]:
        return {path: folder for path in folders_above(files) if (folder := self._now(path))}

    def drive_of(self, file: Path) -> Path | None:
        """The outermost folder that went with the file; None if its own is known to be there."""
        drive = None
        for path in file.parents:
            before, now = self._before.get(path), self._now(path)
            if now and not before:
                return drive or path
            if now and before and now.identity and now.identity == before.identity:
                break
            drive = path
            if before and before.is_mount:
                break
        return drive


def folders_above(files: Iterable[Path]) -> set[Path]:
    parents = {file.parent for file in files}
    return parents.union(*(parent.parents for parent in parents))


def _describe(path: Path) -> Folder | None:
    """Inodes alone are used again at once, and are alike on cards that were formatted alike."""
    try:
        status = path.stat()
    except OSError:
        return None
    born, is_mount = _birth_time(path, status), os.path.ismount(path)
    return Folder(None if is_mount and not born else f"{status.st_ino} {born}", is_mount)


def _birth_time(path: Path, status: os.stat_result) -> float:
    """Zero where the file system keeps none."""
    if sys.platform != "linux":
        return status.st_birthtime
    answer = ctypes.create_string_buffer(_STATX_BYTES)
    _libc().statx(_AT_FDCWD, bytes(path), 0, _STATX_BTIME, answer)
    (known,) = struct.unpack_from("I", answer)
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return seconds + nanoseconds / 1e9 if known & _STATX_BTIME else 0


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
