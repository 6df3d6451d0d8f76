"""Read a list of concepts or subjects."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.cells import split_line
from shotdex.inputs.tables import Columns, Row, find_table, missing_column
from shotdex.inputs.text import content_lines, mistake, note_title, read_text
from shotdex.inputs.unknown_columns import check_spelling

_COLUMNS: Columns = {
    "name": ("concept", "concept name", "subject", "subject name", "concepts", "subjects", "label"),
    "text": ("description", "definition"),
    "id": ("concept id", "subject id", "number"),
}
# A comma before a space, or within a number, belongs to a name: `Washington, DC`, `1,000 cranes`.
_MARKS = ",;\t|\uff0c\uff1b\u3001"
_CELL = re.compile(rf' *+"(?:[^"]|"")*+" *+(?=[{_MARKS}]|$)|(?:[^{_MARKS}]|, |(?<=\d),(?=\d+\b))++')
_BEFORE_DESCRIPTION = re.compile(r"\t|:\s|\s-\s")
_DESCRIPTION_WORDS = 3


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
    lines = dict(content_lines(text))
    if not (rows := find_table(text, path, _COLUMNS, ("name",))):
        first = next(iter(lines.values()), "")
        error = missing_column(first, path, _COLUMNS, ("name",))
        if error and len(lines) > 1 and len(_cells(first)) > 1:
            raise error
        return None
    if len(rows[0].cells) == 1 and not rows[0].others:
        *above, header = (number for number in lines if number < rows[0].line)
        if header - 1 in above or len(above) > 2:
            return None  # within a plain list, "name" or "subject" is an entry
        for number in above:
            note_title(path, number, lines[number])
    check_spelling(rows, "description")
    return rows


def _listed_rows(text: str, path: Path) -> Iterator[Row]:
    lines = dict(content_lines(text))
    for number, line in lines.items():
        try:
            entries = _entries(re.sub(r"^[-*•] +", "", line).rstrip(",;"), len(lines) == 1)
        except ValueError:
            advice = "put each name on its own line, with any description after a colon or a tab"
            raise mistake(path, number, f"{line[:80]!r} is ambiguous; {advice}") from None
        yield from (Row(path, number, {"name": name, "text": words}) for name, words in entries)


def _entries(line: str, is_alone: bool) -> list[tuple[str, str]]:
    """A name with its description, or several names. ValueError if it may be either."""
    is_row_of_names = is_alone and line.count("\t") > 1
    if (mark := _BEFORE_DESCRIPTION.search(line)) and not is_row_of_names:
        return [(_unquoted(line[: mark.start()]), _unquoted(line[mark.end() :]))]
    cells = _cells(line)
    if is_alone and len(cells) == 1 and line[0] != '"':  # a file is seldom made for one name
        cells = line.split(", ")
    prose = [len(cell.split()) >= _DESCRIPTION_WORDS for cell in cells[1:]]
    if prose == [True] and not is_alone:
        return [(cells[0], cells[1])]
    if not is_alone and prose and (len(cells) == 2 or any(prose) or cells[0].isdecimal()):
        raise ValueError
    return [(cell, "") for cell in cells]


def _cells(line: str) -> list[str]:
    return list(filter(None, map(_unquoted, _CELL.findall(line))))


def _unquoted(cell: str) -> str:
    return " ".join(split_line(cell, "\t"))
