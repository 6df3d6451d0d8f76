"""Read the rows that a query printed, as JSON or as a table."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.limits import LATEST_SECONDS
from shotdex.inputs.tables import FILE, SPAN, Row, parse_table
from shotdex.inputs.text import parse_json

_LABELS = ("label", "text", "concept")
_NO_FILE_NAME = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")


class Hit(NamedTuple):
    """Without times, it is the whole file. A `shot` tells which video was at the path."""

    video: Path
    start: float | None = None
    end: float | None = None
    label: str = ""
    shot: str = ""


def parse_hits(text: str, path: Path) -> list[Hit]:
    if not text.lstrip().startswith("["):
        rows = parse_table(text, path, {**FILE, **SPAN, "label": _LABELS[1:], "shot": ()}, ["file"])
        return list(map(_table_hit, rows))
    return [_json_hit(row, f"{path}, row {n}") for n, row in enumerate(parse_json(text, path), 1)]


def _table_hit(row: Row) -> Hit:
    file, (start, end) = Path(row.text("file")), row.span()
    return Hit(file, start, end, row.optional("label") or "", row.optional("shot") or "")


def _json_hit(row: Any, where: str) -> Hit:
    if not isinstance(row, dict) or not isinstance(row.get("video"), str):
        raise UserError(f"{where} names no `video`")
    if _NO_FILE_NAME.search(row["video"]):
        raise UserError(f"{where}: {row['video']!r} cannot be a file's name")
    start, end = row.get("start"), row.get("end")
    numbers = isinstance(start, int | float) and isinstance(end, int | float)
    if (start, end) != (None, None) and not (numbers and 0 <= start <= end < LATEST_SECONDS):  # type: ignore[operator]
        raise UserError(f"{where}: `start` and `end` must be seconds, the earlier first")
    label = next((str(row[key]) for key in _LABELS if row.get(key)), "")
    label = label.encode(errors="replace").decode()
    return Hit(Path(row["video"]), start, end, label, str(row.get("shot") or ""))
