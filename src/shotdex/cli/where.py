"""The option `--where`. Without it, a command imports nothing heavy."""

from pathlib import Path
from typing import TYPE_CHECKING

from shotdex.library.library import Library
from shotdex.terminal import note

if TYPE_CHECKING:
    from shotdex.search.syntax import Conditions


def conditions_where(library: Library, filters: list[str], of_shots: bool = True) -> "Conditions":
    """Also says which files the filters cannot judge."""
    from shotdex.search.listing import parse_filters
    from shotdex.search.notes import notes_on

    conditions = parse_filters(filters, of_shots)
    for line in notes_on("", conditions, library):
        note(line)
    return conditions


def files_where(library: Library, filters: list[str]) -> dict[Path, str] | None:
    """None for all."""
    if not filters:
        return None
    from shotdex.search.filters import files_in_folders

    return files_in_folders(library, conditions_where(library, filters, of_shots=False))
