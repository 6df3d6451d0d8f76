"""Which files a search may return."""

import os
import unicodedata
from pathlib import Path

from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.library.walk import as_catalogued
from shotdex.search.syntax import Conditions


def files_in_folders(library: Library, conditions: Conditions) -> dict[Path, str] | None:
    """The video of each file in any of the folders and none of the excluded; None for all."""
    if not conditions.folders and not conditions.not_folders:
        return None
    videos = library.catalogue.videos_by_path()
    wanted, unwanted = (
        set().union(*(_below(folder, list(videos)) for folder in folders))
        for folders in (conditions.folders, conditions.not_folders)
    )
    return {path: videos[path] for path in (wanted or videos.keys()) - unwanted}


def _below(folder: str, files: list[Path]) -> set[Path]:
    """A folder is a path, or else a name or the end of a path, in any case."""
    root = as_catalogued(folder)
    inside = os.path.join(root, "")  # noqa: PTH118
    found = {path for path in files if f"{path}{os.sep}".startswith(inside)}
    named = _folded(folder)
    found = found or {path for path in files if named in _folded(str(path))}
    if not found:
        raise UserError(f"the library has no file in a folder {folder!r}")
    return found


def _folded(path: str) -> str:
    return f"/{unicodedata.normalize('NFC', path).casefold().replace(os.sep, '/').strip('/')}/"
