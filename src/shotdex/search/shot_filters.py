"""The conditions on shots that a query can hold, each written as `name:value`."""

import operator
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.shots.table import Shot, read_shots

# Says which of the library's shots fit a value.
ShotFilter = Callable[[Library, Sequence[Shot], str], Sequence[bool]]

_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class ShotCondition(NamedTuple):
    name: str
    value: str
    is_wanted: bool


def _by_length(library: Library, shots: Sequence[Shot], value: str) -> list[bool]:
    if not (written := re.fullmatch(r"([<>]=?)(\d+(?:[.,]\d+)?)s?", value)):
        raise UserError(f"write a shot's length in seconds, as in length:>5, not length:{value}")
    compare, seconds = _COMPARISONS[written[1]], float(written[2].replace(",", "."))
    return [compare(round(shot.end - shot.start, 3), seconds) for shot in shots]


SHOT_FILTERS: dict[str, ShotFilter] = {"length": _by_length}


def shots_meeting(
    library: Library, table: Path, conditions: Sequence[ShotCondition]
) -> set[int] | None:
    """The numbers of the shots that meet them all; None if there is no condition."""
    if not conditions:
        return None
    shots = read_shots(table)
    for name, value, is_wanted in conditions:
        fits = SHOT_FILTERS[name](library, shots, value)
        shots = [shot for shot, fit in zip(shots, fits, strict=True) if fit == is_wanted]
    return {shot.number for shot in shots}
