"""Find the files that labels name: in a training folder, or in the library."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.labels import Label
from shotdex.library.identity import content_id
from shotdex.library.walk import absolute_roots, walk
from shotdex.media.formats import has_media_name
from shotdex.methods.names import FileNames
from shotdex.methods.part import Part
from shotdex.tags.labelling import items_named


class PlacedLabels(NamedTuple):
    """Labels of the library's shots and of other files, with each `file` as a whole path."""

    inside: list[Label]
    external: list[Label]


def place_labels(labels: Iterable[Label], library: Part, folder: Path | None) -> PlacedLabels:
    """A name means a file of `folder` if there is one, else a file of the library."""
    training = _media_under(folder) if folder else {}
    in_folder, in_library = FileNames(training), FileNames(library.files)
    indexed = {item.video: item.file for item in library.items}
    copies: dict[Path, str | None] = {}
    placed = PlacedLabels([], [])
    for label in labels:
        if label.file and label.file not in library.files:
            if name := in_folder.find(label.file, label.where):
                if (path := training[name]) not in copies:
                    copies[path] = indexed.get(content_id(path))
                if not (file := copies[path]):
                    placed.external.append(replace(label, file=str(path)))
                    continue
            elif not (file := in_library.find(label.file, label.where)):
                places = (
                    f"{folder} or the library" if folder else "the library; is --train missing?"
                )
                raise UserError(f"{label.where}: there is no file {label.file!r} in {places}")
            label = replace(label, file=file)
        placed.inside.append(label)
    require_shots(library, placed.inside)
    return placed


def labelled_paths(labels: Iterable[Label]) -> list[Path]:
    return sorted({Path(str(label.file)) for label in labels})


def require_shots(part: Part, labels: Iterable[Label]) -> None:
    for label in labels:
        if not items_named(part, label):
            span = "" if label.start is None else f" from {label.start:g} to {label.end:g} s"
            shot = f" {label.shot!r}" if label.shot else span
            raise UserError(f"{label.where}: {label.file or 'the library'} has no shot{shot}")


def _media_under(folder: Path) -> dict[str, Path]:
    [root] = absolute_roots([folder])
    if not root.is_dir():
        raise UserError(f"{folder} is not a folder of training files")
    return {p.relative_to(root).as_posix(): p for p in walk([root]) if has_media_name(p)}
