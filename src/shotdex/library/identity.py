"""Name a file by its content."""

import hashlib
from pathlib import Path

from shotdex.library.catalogue import FileRecord
from shotdex.library.walk import signature

_ID_LENGTH = 20


def content_id(path: Path) -> str:
    """Every byte counts: two recordings may differ only in the middle."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_ID_LENGTH]


def unchanged_path(records: list[FileRecord]) -> Path | None:
    """One of a video's paths that still holds the content it was catalogued with."""
    for record in records:
        try:
            path = record.path
            if signature(path.stat()) == record.signature or content_id(path) == record.content:
                return path
        except OSError:
            continue
    return None
