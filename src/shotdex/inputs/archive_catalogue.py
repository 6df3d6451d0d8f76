"""Read an archive's own catalogue: a spreadsheet with a row for each file."""

import csv
import io
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.tables import FILE, Columns, parse_table
from shotdex.inputs.text import read_bytes, read_text

_COLUMNS: Columns = {
    "file": (*FILE["file"], "identifier", "id"),
    "title": ("name", "headline"),
    "description": ("summary", "synopsis", "abstract", "caption"),
    "keywords": ("tags", "subjects", "subject"),
    "notes": ("note", "comments", "comment"),
}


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
    from zipfile import BadZipFile

    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(read_bytes(path)), read_only=True, data_only=True)
    except (BadZipFile, KeyError):
        raise UserError(f"{path} is not an Excel workbook; save it as .xlsx or CSV") from None
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        ["" if cell is None else " ".join(str(cell).split()) for cell in row]
        for row in book.worksheets[0].iter_rows(values_only=True)
    )
    return text.getvalue()
