"""Which files a search may return."""

import os
import unicodedata
from pathlib import Path

from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.library.walk import as_catalogued
from shotdex.search.file_filters import meeting
from shotdex.search.syntax import Conditions
from shotdex.shots.facts import FileFacts, file_facts


def files_in_folders(library: Library, conditions: Conditions) -> dict[Path, str] | None:
    """The video of each file that meets the conditions on folders and files; None for all."""
    if not (conditions.folders or conditions.not_folders or conditions.on_files):
        return None
    return {file.path: file.video for file in files_meeting(library, conditions)}


def files_meeting(library: Library, conditions: Conditions) -> list[FileFacts]:
    files = file_facts(library)
    wanted, unwanted = (
        set().union(*(_below(folder, [file.path for file in files]) for folder in folders))
        for folders in (conditions.folders, conditions.not_folders)
    )
    if wanted or unwanted:
        files = [f for f in files if (f.path in wanted or not wanted) and f.path not in unwanted]
    return meeting(files, conditions.on_files)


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
