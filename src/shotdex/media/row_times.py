"""The part of a file that a typed row names, in seconds or by the file's own time code."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from shotdex.errors import UserError
from shotdex.inputs.tables import Row
from shotdex.inputs.times import TIME_CODE

if TYPE_CHECKING:  # a scan that finds nothing new imports no decoder
    from shotdex.media.clock import Clock

Clocks = Callable[[Path], "Clock"]


def row_span(row: Row, file: Path, clocks: Clocks) -> tuple[float, float] | tuple[None, None]:
    """From `start`, and `end` or `duration`."""
    if row.optional("start") is None and row.optional("end") is None:
        return None, None
    start = row_seconds(row, "start", file, clocks)
    if row.optional("end") is None and row.optional("duration"):
        return start, start + row_seconds(row, "duration", file, clocks)
    return row.in_order(start, row_seconds(row, "end", file, clocks))


def row_seconds(row: Row, column: str, file: Path, clocks: Clocks) -> float:
    """A time code is the file's own, as an editor shows it; an out point is not played."""
    if not (code := TIME_CODE.fullmatch(row.text(column))):
        return row.seconds(column)
    try:
        clock = clocks(file)
        if column == "duration":
            clock = replace(clock, first=0, delay=0.0, problem="")
        return clock.seconds_at(code[0])
    except UserError as error:
        raise row.mistake(f"{file}: {error}") from None
