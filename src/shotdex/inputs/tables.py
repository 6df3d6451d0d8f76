"""Read a typed table: find its header and separator, and give its rows by column name."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.cells import records, split_line
from shotdex.inputs.text import content_lines, mistake, place
from shotdex.inputs.times import parse_seconds

# Each column's name, and the other headings it may have. Case, spaces and punctuation are ignored.
Columns = Mapping[str, Sequence[str]]

FILE: Columns = {
    "file": ("file name", "video", "image", "path", "clip", "video file", "video name", "keyframe")
}
SHOT: Columns = {"shot": ("shot id",)}
_UNITS = (
    "",
    "s",
    "sec",
    "secs",
    "seconds",
    "ms",
    "msec",
    "millis",
    "milliseconds",
    "tc",
    "timecode",
)


def time_headings(*words: str) -> list[str]:
    """Such as `start`, `Start time (s)`, `in_ms` and `TC in`."""
    named = [f"{word} {time} {unit}" for unit in _UNITS for word in words for time in ("", "time")]
    return named + [f"{kind} {word}" for kind in ("time", "tc", "timecode") for word in words]


SPAN: Columns = {
    "start": time_headings(
        "start", "begin", "from", "in", "in point", "mark in", "source in", "src in"
    ),
    "end": time_headings(
        "end", "stop", "to", "out", "out point", "mark out", "source out", "src out"
    ),
}
SPAN_OR_DURATION: Columns = {**SPAN, "duration": time_headings("duration", "length", "dur")}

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
_MOST_UNKNOWN = 24  # columns whose cells are kept, to tell whether one of them is needed
_NOTHING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n"}
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
# What keeps a spreadsheet from running a cell as a formula; our own tables have it too.
_TEXT_MARK = re.compile(r"'[=+@-]")
_MILLISECONDS = re.compile(r"(ms|msec|millis|milliseconds)$")
# Their cells never start with "# ", so such a line is a comment, whatever follows.
_NEVER_PROSE = {"id", "topic", "shot", "start", "end"}


class Row(NamedTuple):
    path: Path
    line: int
    cells: dict[str, str]  # only the columns that the header has
    headings: Mapping[str, str] = {}  # which of its headings each of them has, as a key
    others: Mapping[str, str] = {}  # the cells under the headings that were not recognised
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
        if column not in self.cells:
            raise self.mistake(no_column(column, self.others))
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
            return parse_seconds(value, bool(_MILLISECONDS.search(self.headings.get(column, ""))))
        except ValueError as error:
            raise self.mistake(f"{column} {error}") from None

    def span(self) -> tuple[float, float] | tuple[None, None]:
        """The start and end in seconds: both or neither."""
        if self.optional("start") is None and self.optional("end") is None:
            return None, None
        return self.in_order(self.seconds("start"), self.seconds("end"))

    def in_order(self, start: float, end: float) -> tuple[float, float]:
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
    if rows := find_table(text, path, columns, required):
        return rows
    unheaded = f"{path} has no header row that names the columns {' and '.join(required)}"
    raise missing_column(text, path, columns, required) or UserError(unheaded)


def missing_column(
    text: str, path: Path, columns: Columns, required: Sequence[str], least: int = 1
) -> UserError | None:
    """What is wrong with the line that is most like a header, if it has `least` of the columns."""
    header = max(_headers(text, columns), key=lambda each: len(each.places), default=None)
    if header is None or len(header.places) < least:
        return None
    return mistake(path, header.line, no_column(header.lacks(required)[0], header.unknown()))


def find_table(
    text: str, path: Path, columns: Columns, required: Sequence[str]
) -> list[Row] | None:
    """As `parse_table`, but None when there is no such header."""
    header = next((each for each in _headers(text, columns) if not each.lacks(required)), None)
    if header is None:
        return None
    for name, found in header.places.items():
        if len(found) > 1:
            raise mistake(path, header.line, f"two columns are named {name}")
    if not (rows := list(_rows(text, path, header))):
        raise UserError(f"{path} has a header but no rows")
    return _with_decimal_mark(rows) if header.separator == ";" else rows


def keyed_row(cells: Mapping[str, str], path: Path, columns: Columns) -> Row:
    """A row that brings its own headings, as one in JSON does."""
    header = _Header(0, "", [*cells], _places([*cells], columns))
    return next(header.rows(path, [(0, [*cells.values()])]))


def no_column(column: str, unknown: Iterable[str]) -> str:
    listed = ", ".join(repr(heading[:40]) for heading in islice(unknown, 12))
    return f"no column is headed {column}" + f" (not recognised: {listed})" * bool(listed)


class _Header(NamedTuple):
    line: int
    separator: str
    headings: list[str]
    places: dict[str, list[int]]

    def lacks(self, required: Sequence[str]) -> list[str]:
        return [names for names in required if self.places.keys().isdisjoint(names.split(" or "))]

    def unknown(self) -> dict[str, int]:
        known = set(chain.from_iterable(self.places.values()))
        return {name: n for n, name in enumerate(self.headings) if name and n not in known}

    def rows(self, path: Path, filled: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
        keys = {name: _key(self.headings[n]) for name, (n, *_) in self.places.items()}
        unknown = [*self.unknown().items()][:_MOST_UNKNOWN]
        for line, cells in filled:
            size = len(cells)
            named = {name: cells[n] if n < size else "" for name, (n, *_) in self.places.items()}
            others = {heading: cells[n] if n < size else "" for heading, n in unknown}
            yield Row(path, line, named, keys, others)


def _headers(text: str, columns: Columns) -> Iterator[_Header]:
    """Each way to read one of the first lines that finds a column."""
    for number, _ in islice(content_lines(text), _TITLE_LINES):
        line = text.split("\n", number)[number - 1]  # with its leading tabs
        for separator in _SEPARATORS:
            headings = split_line(line, separator)
            places = _places(headings, columns)
            # A title can mention the columns too, so between spaces every word must be a heading.
            if places and (separator != " " or len(places) == len(headings)):
                yield _Header(number, separator, headings, places)


def _with_decimal_mark(rows: list[Row]) -> list[Row]:
    """Spreadsheets separate with semicolons where the comma is the mark, but programs may not."""
    times = (row.cells.get(column, "") for row in rows for column in SPAN)
    if any(re.fullmatch(r"\d+\.\d+", t) and not _MAYBE_THOUSANDS.fullmatch(t) for t in times):
        return rows
    return [row._replace(decimal_mark=",") for row in rows]


@lru_cache(4096)
def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def _places(headings: Sequence[str], columns: Columns) -> dict[str, list[int]]:
    """Where each column is, under the earliest of its headings that the table uses."""
    indices: dict[str, list[int]] = {}
    for index, heading in enumerate(headings):
        indices.setdefault(_key(heading), []).append(index)
    places = {}
    for name, others in columns.items():
        if used := next((key for key in map(_key, (name, *others)) if key in indices), None):
            places[name] = indices.pop(used)
    return places


def _rows(text: str, path: Path, header: _Header) -> Iterator[Row]:
    """Only empty rows, comments and the repeated header of joined files are passed over."""
    separator, lines = header.separator, text.split("\n")
    width = max(index for index, heading in enumerate(header.headings) if heading) + 1
    ends_in_prose = header.places.get("text") == [width - 1]
    starts_with_id = any(header.places.get(name) == [0] for name in _NEVER_PROSE)

    def filled() -> Iterator[tuple[int, list[str]]]:
        body = "\n".join(lines[header.line :])
        for line, record in records(body, separator, header.line + 1):
            while record and not record[-1].strip():
                record.pop()
            if not "".join(record).strip(" -:=`\xa0"):  # or a rule, as in Markdown
                continue
            if lines[line - 1].startswith(("# ", "##")) and (starts_with_id or len(record) == 1):
                continue
            if len(record) > width:
                if not ends_in_prose:
                    message = f"{len(record)} cells under {width} headings; quote cells that hold"
                    raise mistake(path, line, f"{message} {separator!r}")
                record[width - 1 :] = [separator.join(record[width - 1 :])]
            cells = [cell.replace("\xa0", " ").strip() for cell in record]
            if width == 1 or cells != header.headings[:width]:
                yield line, [cell[1:] if _TEXT_MARK.match(cell) else cell for cell in cells]

    return header.rows(path, filled())
