"""Groups of duplicates, with what helps to choose among their files."""

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from shotdex.errors import UserError
from shotdex.library.walk import size_in
from shotdex.media.probe import probe
from shotdex.storage import digest
from shotdex.web.snapshot import Snapshot
from shotdex.workers import isolated


def file_key(path: Path | str) -> str:
    """Tells identical files apart in an address, which cannot spell every name."""
    return digest(str(path))


def groups_of(now: Snapshot, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those whose spare files take the most space come first."""
    members: dict[tuple[int, str], set[str]] = defaultdict(set)
    for row in rows:
        if row["group"]:
            members[row["group"], row["best"]] |= {row["query"], row["video"]}
    groups = [_group(now, *key, paths) for key, paths in members.items()]
    return sorted(groups, key=lambda group: (-group["spare_bytes"], group["group"]))


def _group(now: Snapshot, number: int, best: str, paths: set[str]) -> dict[str, Any]:
    files, counted = list[dict[str, Any]](), set()
    for path in [best, *sorted(paths - {best})]:
        info = now.info(video := now.ids[path])
        record = next(record for record in now.records[video] if str(record.path) == path)
        stored_as = (video, record.inode, record.signature)  # which links have in common
        facts = {
            "video": path,
            "file": file_key(path),
            "bytes": size_in(record.signature or "0"),
            "width": info.width,
            "height": info.height,
            "codec": info.codec or _read_codec(now, video),
            "best": path == best,
            "missing": not record.path.exists(),
            "symbolic": record.path.is_symlink(),
            "linked": stored_as in counted,
        }
        files.append(now.describe(video) | facts)
        counted.add(stored_as)
    spare = sum(file["bytes"] for file in files[1:] if not file["linked"])
    return {"group": number, "spare_bytes": spare, "files": files}


def _read_codec(now: Snapshot, video: str) -> str:
    """Of a video that the catalogue has none for."""
    with suppress(UserError):
        return _codec_in(now.file(video), video)
    return ""


@lru_cache(maxsize=4096)
def _codec_in(path: Path, video: str) -> str:
    return isolated(probe, path).codec
