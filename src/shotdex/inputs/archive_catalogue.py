"""Read an archive's own catalogue: a spreadsheet with a row for each file, or for a part of one."""

import csv
import io
import warnings
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.limits import TABLE
from shotdex.inputs.tables import FILE, SPAN_OR_DURATION, Columns, Row, find_table, parse_table
from shotdex.inputs.text import Warn, note_once, read_bytes, read_text
from shotdex.inputs.unknown_columns import check_spelling, check_times

_COLUMNS: Columns = {
    "file": (*FILE["file"], "identifier", "id"),
    "title": ("name", "headline"),
    "description": ("summary", "synopsis", "abstract", "caption"),
    "keywords": ("tags", "subjects", "subject"),
    "notes": ("note", "comments", "comment"),
    **SPAN_OR_DURATION,
}
_REQUIRED = ("file", "title or description")
_DESCRIBING = ("description", "keywords", "notes")
_MOST_ROWS, _MOST_COLUMNS = 1 << 20, 256


class Entry(NamedTuple):
    """`file` is empty if the row names none. Whether its times fit depends on the file."""

    file: str
    title: str
    description: str
    row: Row


def read_archive_catalogue(path: Path, warn: Warn = note_once) -> list[Entry]:
    """Keywords and notes join the description. Of a workbook, each sheet with a header is read."""
    if path.suffix.lower() != ".xlsx":
        return _entries(parse_table(read_text(path, warn=warn), path, _COLUMNS, _REQUIRED), warn)
    sheets = _sheets(path)
    tables = [find_table(text, where, _COLUMNS, _REQUIRED) for where, text in sheets]
    if not any(tables):
        parse_table(sheets[0][1] if sheets else "", path, _COLUMNS, _REQUIRED)  # says what it lacks
    return [entry for rows in tables if rows for entry in _entries(rows, warn)]


def _entries(rows: list[Row], warn: Warn) -> list[Entry]:
    check_spelling(rows, "title", "description", "keywords")
    try:
        check_times(rows)
    except UserError as doubt:  # they may as well be years or shelf numbers
        warn(f"{doubt}; until then those times are not used")
    return [
        Entry(
            row.identifier("file") if row.cells["file"] else "",
            " ".join(row.cells.get("title", "").split()),  # a film may be called None
            " ".join(" ".join(row.optional(name) or "" for name in _DESCRIBING).split()),
            row,
        )
        for row in rows
    ]


def _sheets(path: Path) -> list[tuple[Path, str]]:
    """What to call each, and its cells as text."""
    from zipfile import ZipFile

    from openpyxl import load_workbook

    packed, unpacked, sheets, size = io.BytesIO(read_bytes(path)), f"{path}, unpacked,", [], 0
    try:
        TABLE.check(sum(member.file_size for member in ZipFile(packed).infolist()), unpacked)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            for sheet in load_workbook(packed, read_only=True, data_only=True).worksheets:
                writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
                sheet.reset_dimensions()  # a sheet may claim all of Excel's grid, or only one cell
                for row in islice(sheet.iter_rows(values_only=True), _MOST_ROWS):
                    cells = (
                        "" if c is None else " ".join(str(c).split()) for c in row[:_MOST_COLUMNS]
                    )
                    size += writer.writerow(cells)
                    TABLE.check(size, unpacked)  # one stored text can fill many cells
                if (filled := text.getvalue().rstrip()).count("\n"):
                    sheets.append((Path(f"{path}, sheet {sheet.title}"), filled))
    except UserError:
        raise
    except Exception:  # a damaged workbook raises whatever its zip and XML readers do
        raise UserError(f"{path} is not an Excel workbook; save it as .xlsx or CSV") from None
    return sheets
