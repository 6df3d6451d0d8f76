"""A seal lies beside each finished output, and tells whether that is still as it was written."""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from shotdex.storage import write_json

_SUFFIX = ".seal"
_BLOCK = 1 << 20


def seal_of(output: Path) -> Path:
    return output.with_name(f".{output.name}{_SUFFIX}")


def output_of(path: Path) -> Path | None:
    """The output that a seal is for; None if `path` is no seal."""
    is_seal = path.suffix == _SUFFIX and path.name.startswith(".")
    return path.with_name(path.stem[1:]) if is_seal else None


def seal(output: Path, unreached: Iterable[str] = ()) -> None:
    """`unreached` are the videos whose files the output had to do without."""
    files = {}
    for path in sorted(output.rglob("[!.]*")) if output.is_dir() else [output]:
        if path.is_file():
            with path.open("rb") as file:
                os.fsync(file.fileno())  # or a power cut could leave a name without its content
            status = path.stat()
            name = path.relative_to(output).as_posix()
            known = _inherited(output, name) if status.st_nlink > 1 else None
            files[name] = known or [status.st_size, _checksum(path), status.st_mtime_ns]
    write_json(seal_of(output), {"files": files, "unreached": sorted(unreached)}, compact=True)


def is_intact(output: Path, thorough: bool = False) -> bool:
    """Reads only files whose time has changed, unless `thorough`. An unsealed output passes."""
    try:
        stored, retimed = _read(output), False
        for name, entry in stored["files"].items():
            size, checksum, time = entry
            status = (path := output / name).stat()
            if status.st_size != size:
                return False
            if (thorough or status.st_mtime_ns != time) and _checksum(path) != checksum:
                return False
            retimed |= status.st_mtime_ns != time
            entry[2] = status.st_mtime_ns
    except (FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError):
        return False
    if retimed:  # by Snakemake's touch, or by copying the library
        with suppress(OSError):  # the library may be read-only
            write_json(seal_of(output), stored, compact=True)
    return True


def unreached_videos(output: Path) -> list[str]:
    with suppress(ValueError, LookupError, TypeError):  # `is_intact` reports a damaged seal
        return _read(output)["unreached"]
    return []


def _inherited(output: Path, name: str) -> list[int] | None:
    """The entry of a file that is shared with an earlier output, which need not be read again."""
    for other in filter(None, map(output_of, output.parent.iterdir())):
        with suppress(OSError, ValueError, KeyError):
            if other != output and (other / name).samefile(output / name):
                return _read(other)["files"][name]
    return None


def _read(output: Path) -> dict[str, Any]:
    try:
        return json.loads(seal_of(output).read_bytes())
    except FileNotFoundError:
        return {"files": {}, "unreached": []}


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            checksum = zlib.crc32(block, checksum)
    return checksum
