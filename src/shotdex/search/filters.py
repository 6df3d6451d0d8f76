"""Which files and shots a search may return."""

import os
import unicodedata
from pathlib import Path

import numpy as np

from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.search.syntax import Conditions


def files_in_folders(library: Library, conditions: Conditions) -> dict[Path, str] | None:
    """The video of each file in any of the folders and none of the excluded; None for all."""
    if not conditions.folders and not conditions.not_folders:
        return None
    videos = {record.path: record.video for record in library.catalogue.files() if record.video}
    wanted, unwanted = (
        set().union(*(_below(folder, list(videos)) for folder in folders))
        for folders in (conditions.folders, conditions.not_folders)
    )
    return {path: videos[path] for path in (wanted or videos.keys()) - unwanted}


def _below(folder: str, files: list[Path]) -> set[Path]:
    """A folder is a path, or else a name or the end of a path, in any case."""
    root = Path(os.path.normpath(Path(os.path.expanduser(folder)).absolute()))  # noqa: PTH111
    found = {path for path in files if path.is_relative_to(root)}
    named = _folded(folder)
    found = found or {path for path in files if named in _folded(str(path))}
    if not found:
        raise UserError(f"the library has no file in a folder {folder!r}")
    return found


def _folded(path: str) -> str:
    return f"/{unicodedata.normalize('NFC', path).casefold().replace(os.sep, '/').strip('/')}/"


def shots_with_tags(library: Library, conditions: Conditions) -> np.ndarray:
    """For each shot, whether `shotdex tags` assigns it all the tags and none of the excluded."""
    from shotdex.inputs.names import Name
    from shotdex.tags.tagger import Tagger

    names = list(dict.fromkeys([*conditions.tags, *conditions.not_tags]))
    if not all(name.strip() for name in names):
        raise UserError("a tag needs a name")
    tags = Tagger(library).tag([Name(name) for name in names])
    wanted, unwanted = (
        [tags.assigned_shots(name) for name in side]
        for side in (conditions.tags, conditions.not_tags)
    )
    ids = {item.id for item in tags.shots.items}.intersection(*wanted).difference(*unwanted)
    return np.array([item.id in ids for item in tags.shots.items], bool)
