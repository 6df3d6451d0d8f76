"""Read the rows that a query printed, or that an editor lists, as JSON or as a table."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from shotdex.errors import UserError
from shotdex.export.clock import Clock, read_clock
from shotdex.inputs.tables import FILE, SPAN, Columns, Row, keyed_row, parse_table, time_headings
from shotdex.inputs.text import parse_json
from shotdex.inputs.times import TIME_CODE
from shotdex.inputs.unknown_columns import check_times

_LABELS = ("label", "text", "concept")
_TIMES: Columns = {**SPAN, "duration": time_headings("duration", "length", "dur")}
_COLUMNS: Columns = {**FILE, **_TIMES, "label": _LABELS[1:], "shot": ()}
_NO_FILE_NAME = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")

_Clocks = Callable[[Path], Clock]


class Hit(NamedTuple):
    """Without times, it is the whole file. A `shot` tells which video was at the path."""

    video: Path
    start: float | None = None
    end: float | None = None
    label: str = ""
    shot: str = ""


def parse_hits(text: str, path: Path) -> list[Hit]:
    clocks = cache(read_clock)
    if text.lstrip().startswith("["):
        rows = enumerate(parse_json(text, path), 1)
        return [_json_hit(row, f"{path}, row {n}", clocks) for n, row in rows]
    check_times(table := parse_table(text, path, _COLUMNS, ["file"]))
    return [_table_hit(row, clocks) for row in table]


def _table_hit(row: Row, clocks: _Clocks) -> Hit:
    file = Path(row.text("file"))
    start, end = _span(row, file, clocks)
    return Hit(file, start, end, row.optional("label") or "", row.optional("shot") or "")


def _json_hit(row: Any, where: str, clocks: _Clocks) -> Hit:
    if not isinstance(row, dict) or not isinstance(row.get("video"), str):
        raise UserError(f"{where} names no `video`")
    if _NO_FILE_NAME.search(row["video"]):
        raise UserError(f"{where}: {row['video']!r} cannot be a file's name")
    cells = {key: "" if value is None else str(value) for key, value in row.items()}
    check_times([times := keyed_row(cells, Path(where), _TIMES)])
    start, end = _span(times, Path(row["video"]), clocks)
    label = next((str(row[key]) for key in _LABELS if row.get(key)), "")
    label = label.encode(errors="replace").decode()
    return Hit(Path(row["video"]), start, end, label, str(row.get("shot") or ""))


def _span(row: Row, file: Path, clocks: _Clocks) -> tuple[float, float] | tuple[None, None]:
    if row.optional("start") is None and row.optional("end") is None:
        return None, None
    start = _seconds(row, "start", file, clocks)
    if "end" not in row.cells and row.optional("duration"):
        return start, start + _seconds(row, "duration", file, clocks)
    return row.in_order(start, _seconds(row, "end", file, clocks))


def _seconds(row: Row, column: str, file: Path, clocks: _Clocks) -> float:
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
