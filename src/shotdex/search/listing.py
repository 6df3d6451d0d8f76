"""List the files or shots that meet some filters, with no search."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.search.file_filters import FILE_FILTERS
from shotdex.search.filters import files_in_folders
from shotdex.search.shot_filters import SHOT_FILTERS, masks_meeting
from shotdex.search.syntax import Conditions, parse_query
from shotdex.shots.camerawork.stored import describer
from shotdex.shots.table import read_shots


class ListedShot(NamedTuple):
    """`video` is a path."""

    number: int
    video: str
    start: float
    end: float
    shot: str
    movement: str
    framing: str


def parse_filters(typed: Iterable[str], of_shots: bool = True) -> Conditions:
    """Refuses what only a search can answer."""
    words, conditions = parse_query(" ".join(typed))
    rest = replace(conditions, folders=(), not_folders=(), on_files=())
    if words or replace(rest, on_shots=() if of_shots else rest.on_shots) != Conditions():
        names = ", ".join(["folder", *FILE_FILTERS, *(SHOT_FILTERS if of_shots else ())])
        raise UserError(f"only these filters work here: {names}; a search takes the rest")
    return conditions


def list_shots(library: Library, table: Path, conditions: Conditions) -> Iterator[ListedShot]:
    """In the table's order, under each path of their video that meets the conditions."""
    masks = masks_meeting(library, table, conditions.on_shots)
    shots = read_shots(table, masks and np.flatnonzero(masks.shots).tolist())
    files, describe = files_in_folders(library, conditions), describer(library, table)
    paths = library.catalogue.paths_by_video({shot.video for shot in shots}, files)
    for shot in shots:
        for path in paths[shot.video]:
            yield ListedShot(
                shot.number, path, shot.start, shot.end, shot.id, **describe(shot.number)
            )
