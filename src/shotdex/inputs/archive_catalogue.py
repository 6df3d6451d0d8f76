"""Read an archive's own catalogue: a spreadsheet with a row for each file, or for a part of one."""

import csv
import io
import warnings
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.limits import TABLE
from shotdex.inputs.tables import FILE, SPAN, Columns, Row, parse_table
from shotdex.inputs.text import read_bytes, read_text
from shotdex.inputs.unknown_columns import check_spelling

_COLUMNS: Columns = {
    "file": (*FILE["file"], "identifier", "id"),
    "title": ("name", "headline"),
    "description": ("summary", "synopsis", "abstract", "caption"),
    "keywords": ("tags", "subjects", "subject"),
    "notes": ("note", "comments", "comment"),
    **SPAN,
}
_DESCRIBING = ("description", "keywords", "notes")
_MOST_ROWS, _MOST_COLUMNS = 1 << 20, 256


class Entry(NamedTuple):
    """`file` is empty if the row names none. Whether its times fit depends on the file."""

    file: str
    title: str
    description: str
    row: Row


def read_archive_catalogue(path: Path) -> list[Entry]:
    """Keywords and notes join the description."""
    text = _first_sheet(path) if path.suffix.lower() == ".xlsx" else read_text(path)
    rows = parse_table(text, path, _COLUMNS, ("file", "title or description"))
    check_spelling(rows, "title", "description", "keywords")
    return [
        Entry(
            row.identifier("file") if row.cells["file"] else "",
            " ".join(row.cells.get("title", "").split()),  # a film may be called None
            " ".join(" ".join(row.optional(name) or "" for name in _DESCRIBING).split()),
            row,
        )
        for row in rows
    ]


def _first_sheet(path: Path) -> str:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    packed, text = io.BytesIO(read_bytes(path)), io.StringIO()
    writer, unpacked = csv.writer(text, delimiter="\t", lineterminator="\n"), f"{path}, unpacked,"
    try:
        TABLE.check(sum(member.file_size for member in ZipFile(packed).infolist()), unpacked)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            sheet = load_workbook(packed, read_only=True, data_only=True).worksheets[0]
            sheet.reset_dimensions()  # a sheet may claim all of Excel's grid, or only one cell
            for row in islice(sheet.iter_rows(values_only=True), _MOST_ROWS):
                cells = row[:_MOST_COLUMNS]
                writer.writerow("" if c is None else " ".join(str(c).split()) for c in cells)
                TABLE.check(text.tell(), unpacked)  # one stored text can fill many cells
    except UserError:
        raise
    except Exception:  # a damaged workbook raises whatever its zip and XML readers do
        raise UserError(f"{path} is not an Excel workbook; save it as .xlsx or CSV") from None
    return text.getvalue()
