"""Read an archive's own catalogue: a spreadsheet with a row for each file."""

import csv
import io
import warnings
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.limits import TABLE
from shotdex.inputs.tables import FILE, Columns, parse_table
from shotdex.inputs.text import read_bytes, read_text

_COLUMNS: Columns = {
    "file": (*FILE["file"], "identifier", "id"),
    "title": ("name", "headline"),
    "description": ("summary", "synopsis", "abstract", "caption"),
    "keywords": ("tags", "subjects", "subject"),
    "notes": ("note", "comments", "comment"),
}
_MOST_ROWS, _MOST_COLUMNS = 1 << 20, 256


class Entry(NamedTuple):
    file: str
    title: str
    description: str
    where: str


def read_archive_catalogue(path: Path) -> list[Entry]:
    """Keywords and notes join the description. A row that names no file is passed over."""
    text = _first_sheet(path) if path.suffix.lower() == ".xlsx" else read_text(path)
    entries = []
    for row in parse_table(text, path, _COLUMNS, ("file", "title or description")):
        title, *rest = (" ".join((row.optional(name) or "").split()) for name in [*_COLUMNS][1:])
        if row.optional("file"):
            entries.append(
                Entry(row.identifier("file"), title, " ".join(filter(None, rest)), row.where)
            )
    return entries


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
