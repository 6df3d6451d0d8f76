"""Read a list of concepts or subjects."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.tables import Columns, Row, find_table, split_line
from shotdex.inputs.text import content_lines, read_text

_COLUMNS: Columns = {
    "name": ("concept", "concept name", "subject", "subject name", "concepts", "subjects", "label"),
    "text": ("description", "definition"),
    "id": ("concept id", "subject id", "number"),
}


@dataclass(frozen=True)
class Name:
    name: str
    description: str = ""
    id: str | None = None  # as a table gives it, such as NIST's concept number


def read_names(path: Path) -> list[Name]:
    """The names in the file's order, each once."""
    text = read_text(path)
    names: dict[str, Name] = {}
    for row in _table_rows(text, path) or _listed_rows(text, path):
        name, description = (
            " ".join(s.split()) for s in (row.text("name"), row.cells.get("text", ""))
        )
        earlier = names.setdefault(name.casefold(), Name(name, description, row.optional("id")))
        if description not in ("", earlier.description):
            raise row.mistake(f"{name!r} is listed twice, with different descriptions")
    if not names:
        raise UserError(f"{path} lists no names")
    return list(names.values())


def _table_rows(text: str, path: Path) -> list[Row] | None:
    rows = find_table(text, path, _COLUMNS, ("name",))
    if rows and len(rows[0].cells) == 1:
        # Straight after another line of a plain list, "name" or "subject" is an entry.
        *above, header = (entry for entry in content_lines(text) if entry[0] < rows[0].line)
        if above and above[-1][0] == header[0] - 1 and header[1].isalpha():
            return None
    return rows


def _listed_rows(text: str, path: Path) -> Iterator[Row]:
    for number, line in content_lines(text):
        line = re.sub(r"^[-*•] +", "", line).rstrip(",;")
        mark = re.search(r'\t|: |;| - |(?<="),|,(?! )', line)
        if mark is None:
            name, description = line, ""
        else:
            name, description = line[: mark.start()], line[mark.end() :]
        cells = {"name": name, "text": description}
        unquoted = {column: " ".join(split_line(cell, "\t")) for column, cell in cells.items()}
        yield Row(path, number, unquoted, "")
