"""Read a typed table: find its header and separator, and give its rows by column name."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.limits import CORPUS
from shotdex.inputs.text import content_lines, is_filler, mistake, place
from shotdex.inputs.times import parse_seconds

# Each column's name, and the other headings it may have. Case, spaces and punctuation are ignored.
Columns = Mapping[str, Sequence[str]]

FILE: Columns = {
    "file": ("file name", "video", "image", "path", "clip", "video file", "video name", "keyframe")
}
SHOT: Columns = {"shot": ("shot id",)}
SPAN: Columns = {
    "start": ("start time", "start s", "start sec", "start seconds", "begin", "from"),
    "end": ("end time", "end s", "end sec", "end seconds", "stop", "to"),
}

VERDICT_HEADINGS = (
    "relevance",
    "relevant",
    "is relevant",
    "judgment",
    "judgement",
    "verdict",
    "assessment",
    "label",
)
YES_OR_NO = {
    **dict.fromkeys(("positive", "yes", "y", "true", "relevant"), 1),
    **dict.fromkeys(("negative", "no", "n", "false", "not relevant", "irrelevant"), 0),
    **dict.fromkeys(("skip", "unjudged"), -1),
}

_SEPARATORS = "\t;,| "
_TITLE_LINES = 30
_NOTHING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n"}
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
# What keeps a spreadsheet from running a cell as a formula; our own tables have it too.
_TEXT_MARK = re.compile(r"'[=+@-]")

csv.field_size_limit(CORPUS.megabytes * 10**6)  # a cell may hold a whole transcript


class Row(NamedTuple):
    path: Path
    line: int
    cells: dict[str, str]  # only the columns that the header has
    separator: str
    decimal_mark: str = "."

    @property
    def where(self) -> str:
        return place(self.path, self.line)

    def mistake(self, message: str) -> UserError:
        return mistake(self.path, self.line, message)

    def text(self, column: str) -> str:
        """A cell that must be filled."""
        if value := self.cells.get(column):
            return value
        raise self.mistake(f"the {column} column is empty")

    def identifier(self, column: str) -> str:
        """An id, which a spreadsheet may have saved as 501.0."""
        return re.sub(r"^(\d+)\.00?$", r"\1", self.text(column))

    def optional(self, column: str) -> str | None:
        value = self.cells.get(column, "")
        return None if value.lower() in _NOTHING else value

    def item(self) -> tuple[str | None, str | None]:
        """The shot id and the file name: at least one of them."""
        shot, file = self.optional("shot"), self.optional("file")
        if shot is None and file is None:
            raise self.mistake("the row names neither a file nor a shot")
        return shot, file

    def whole_number(self, column: str) -> int:
        value = self.text(column)
        if match := re.fullmatch(r"([-+]?\d{1,18})(?:[.,]00?)?", value):
            return int(match[1])
        raise self.mistake(f"{column} is {value!r}; write a whole number, in digits only")

    def seconds(self, column: str) -> float:
        value = self.text(column)
        if (doubtful := _MAYBE_THOUSANDS.fullmatch(value)) and doubtful[1] != self.decimal_mark:
            readings = " or ".join(value.replace(doubtful[1], m) for m in (self.decimal_mark, ""))
            raise self.mistake(f"{column} {value!r} is ambiguous; write {readings}")
        try:
            return parse_seconds(value)
        except ValueError as error:
            raise self.mistake(f"{column} {error}") from None

    def span(self) -> tuple[float, float] | tuple[None, None]:
        """The start and end in seconds: both or neither."""
        if self.optional("start") is None and self.optional("end") is None:
            return None, None
        start, end = self.seconds("start"), self.seconds("end")
        if end < start:
            raise self.mistake(f"the end ({end:g}) is before the start ({start:g})")
        return start, end

    def choice(self, column: str, meanings: Mapping[str, int], default: int) -> int:
        """What the word in a cell means; `default` if the table has no such column."""
        if column not in self.cells:
            return default
        word = self.text(column)
        if word.lower() not in meanings:
            raise self.mistake(f"{column} is {word!r}; write one of: {', '.join(meanings)}")
        return meanings[word.lower()]


def parse_table(text: str, path: Path, columns: Columns, required: Sequence[str]) -> list[Row]:
    """The rows under a header that must have the `required` columns, such as "shot or file"."""
    rows = find_table(text, path, columns, required)
    if rows is None:
        wanted = " and ".join(required)
        raise UserError(f"{path} has no header row that names the columns {wanted}")
    return rows


def find_table(
    text: str, path: Path, columns: Columns, required: Sequence[str]
) -> list[Row] | None:
    """As `parse_table`, but None when there is no such header."""
    for number, _ in islice(content_lines(text), _TITLE_LINES):
        header, _, body = text.split("\n", number - 1)[-1].partition("\n")
        for separator in _SEPARATORS:
            headings = split_line(header, separator)
            if separator == " " and not _is_spaced_header(headings, columns):
                continue
            places = _places(headings, columns)
            if all(places.keys() & set(names.split(" or ")) for names in required):
                for name, found in places.items():
                    if len(found) > 1:
                        raise mistake(path, number, f"two columns are named {name}")
                indices = {name: found[0] for name, found in places.items()}
                rows = list(_rows(body, path, number, separator, headings, indices))
                if not rows:
                    raise UserError(f"{path} has a header but no rows")
                return _with_decimal_mark(rows) if separator == ";" else rows
    return None


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, without quotes and padding."""
    return [cell.strip() for _, cells in _records(line, separator) for cell in cells]


def _with_decimal_mark(rows: list[Row]) -> list[Row]:
    """Spreadsheets separate with semicolons where the comma is the mark, but programs may not."""
    times = (row.cells.get(column, "") for row in rows for column in SPAN)
    if any(re.fullmatch(r"\d+\.\d+", t) and not _MAYBE_THOUSANDS.fullmatch(t) for t in times):
        return rows
    return [row._replace(decimal_mark=",") for row in rows]


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def _places(headings: Sequence[str], columns: Columns) -> dict[str, list[int]]:
    """Where each column is, under the earliest of its headings that the table uses."""
    keys = [_key(heading) for heading in headings]
    places = {}
    for name, others in columns.items():
        if used := next((key for key in map(_key, (name, *others)) if key in keys), None):
            places[name] = [index for index, key in enumerate(keys) if key == used]
            keys = ["" if key == used else key for key in keys]
    return places


def _is_spaced_header(words: Sequence[str], columns: Columns) -> bool:
    """A title can mention the columns too, so every word must be a heading."""
    return len(_places(words, columns)) == len(words)


def _records(text: str, separator: str) -> list[tuple[int, list[str]]]:
    """Each record with its first line, counted from 1."""
    lines = text.split("\n")
    if separator == " ":
        lines = [line.strip() for line in lines]
    if '"' in text:
        reader = csv.reader(
            io.StringIO(re.sub(rf'" +(?=[{separator}\n]|\Z)', '"', "\n".join(lines)))
            if separator != " "
            else lines,
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
        )
        records, line = [], 1
        try:
            for cells in reader:
                records.append((line, cells))
                line = reader.line_num + 1
        except csv.Error:
            pass  # the quotation marks are part of the text
        else:
            if not any("\n" in cell and "\t" in cell for _, cells in records for cell in cells):
                return records
    return list(enumerate((line.split(separator.strip(" ") or None) for line in lines), 1))


def _rows(
    body: str,
    path: Path,
    header_line: int,
    separator: str,
    headings: list[str],
    indices: Mapping[str, int],
) -> Iterator[Row]:
    width = max(index for index, heading in enumerate(headings) if heading) + 1
    header, ends_in_prose = headings[:width], indices.get("text") == width - 1
    for offset, record in _records(body, separator):
        while record and not record[-1].strip():
            record.pop()
        if is_filler("\t".join(record)) or (width > 1 and record[0] in ("Total", "TOTAL")):
            continue
        if len(record) > width:
            if not ends_in_prose:
                message = f"{len(record)} cells under {width} headings; quote cells that hold"
                raise mistake(path, header_line + offset, f"{message} {separator!r}")
            record[width - 1 :] = [separator.join(record[width - 1 :])]
        cells = [cell.replace("\xa0", " ").strip() for cell in record]
        if cells != header:  # joined files repeat it
            cells = [cell[1:] if _TEXT_MARK.match(cell) else cell for cell in cells]
            named = {name: cells[n] if n < len(cells) else "" for name, n in indices.items()}
            yield Row(path, header_line + offset, named, separator)
