"""Read the ground truth of copy queries, and which files of a collection share footage."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.tables import FILE, SPAN, Columns, Row, find_table, missing_column, parse_table
from shotdex.inputs.text import read_text
from shotdex.inputs.unknown_columns import check_spelling

_TRUTH: Columns = {
    "query": ("query id", "query file", "query name"),
    "file": (*FILE["file"], "reference", "reference video", "video id", "source"),
    "start": (*SPAN["start"], "ref start", "reference start"),
    "end": (*SPAN["end"], "ref end", "reference end"),
    "transformation": ("transformation id", "transform", "edit"),
}
_FAMILIES: Columns = {**FILE, "family": ("group",)}
_PAIRS: Columns = {"a": ("query", "original"), "b": ("video", "copy"), "edits": ()}


class TruthRow(NamedTuple):
    """`query` shows `file` from `start` to `end`; without a file, it holds no copy."""

    query: str
    transformation: str | None
    file: str | None
    start: float
    end: float
    where: str


class Relative(NamedTuple):
    """Files of one `family` may share footage."""

    file: str
    family: str
    where: str


def read_copy_truth(path: Path) -> list[TruthRow]:
    rows, table = [], parse_table(read_text(path), path, _TRUTH, ("query", "file", "start", "end"))
    check_spelling(table, "transformation")
    for row in table:
        file, (start, end) = row.optional("file"), row.span()
        if file and start == end:
            raise row.mistake(f"give the start and a later end of the copy in {file}")
        if end and not file:
            raise row.mistake("the row has times, but names no file")
        transformation = _name(row, "transformation") if "transformation" in row.cells else None
        span = start or 0.0, end or 0.0
        rows.append(TruthRow(row.identifier("query"), transformation, file, *span, row.where))
    return rows


def read_relatives(path: Path) -> list[Relative]:
    """From a table of files and their families, or of pairs such as `shotdex copies` prints."""
    text = read_text(path)
    if rows := find_table(text, path, _PAIRS, ("a", "b")):
        # Sound under other pictures is printed among the copies, but is no shared footage.
        pairs = (row for row in rows if "other pictures" not in (row.optional("edits") or ""))
        return [Relative(row.text(side), row.where, row.where) for row in pairs for side in "ab"]
    if rows := find_table(text, path, _FAMILIES, ("file", "family")):
        return [
            Relative(row.text("file"), _name(row, "family"), row.where)
            for row in rows
            if row.optional("family")
        ]
    unheaded = f"{path} has no header row that names the columns file and family, or a and b"
    raise missing_column(text, path, _FAMILIES, ("file", "family")) or UserError(unheaded)


def _name(row: Row, column: str) -> str:
    """A name that groups rows, which a slip in typing it must not part."""
    return unicodedata.normalize("NFKC", row.identifier(column)).casefold().rstrip(".")
