"""Read search topics: lines with or without ids, a table with a header, or NIST's XML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.cells import split_line
from shotdex.inputs.limits import QUERY_CHARACTERS
from shotdex.inputs.tables import SPAN, Columns, Row, find_table, no_column
from shotdex.inputs.text import content_lines, mistake, note_title, read_text
from shotdex.inputs.unknown_columns import check_spelling, check_times
from shotdex.inputs.xml import attribute, is_xml, line_of, parse_xml

_COLUMNS: Columns = {
    "id": (
        "topic id",
        "topic number",
        "query id",
        "qid",
        "num",
        "number",
        "no",
        "nr",
        "topic no",
        "topic",
        "query",
    ),
    "text": ("topic text", "query text", "query", "description", "caption", "title", "topic"),
    "example": ("example file", "like"),
    **SPAN,
}
# A space alone does not make a word an id, nor does a comma in a sentence: `red bus, at night`.
_NUMBER = re.compile(r'"?([^\s,;|"]*?\d[abc]?)"?[:.)]?(?: *(?!,000)([\t,;|])|\s+|$)')
_WORD = re.compile(r'"?([^\s,;|":]+)"?(?::\s+| *(\t|\||[,;](?! |\d{3})))(?=[\s,;]*[^\s,;])')


@dataclass(frozen=True)
class Example:
    """An example image or video, or the part of one between `start` and `end` seconds."""

    path: Path
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True)
class Topic:
    id: str
    text: str
    examples: tuple[Example, ...] = ()

    def __post_init__(self) -> None:
        if len(self.text) > QUERY_CHARACTERS:
            most = f"{QUERY_CHARACTERS:,} characters"
            raise UserError(f"query {self.id[:40]!r} is past the limit of {most}")


def read_topics(path: Path, examples: Path | None = None) -> list[Topic]:
    """The topics in the file's order. Examples lie beside the file, or in the folder `examples`."""
    path = Path(path)
    folder = (examples or path.parent).absolute()
    text = read_text(path)
    topics: dict[str, Topic] = {}
    for line, topic in _from_xml(text, path) if is_xml(text) else _from_text(text, path):
        if not topic.text and not topic.examples:
            raise mistake(path, line, f"topic {topic.id!r} has no text; write an id, then words")
        if len(topic.id.split()) > 1:
            raise mistake(path, line, f"topic id {topic.id!r} has a space, which run files forbid")
        located = tuple(replace(example, path=folder / example.path) for example in topic.examples)
        topic = replace(topic, examples=located)
        earlier = topics.setdefault(topic.id, topic)
        if earlier != topic:
            if topic.text not in ("", earlier.text):
                message = f"topic id {topic.id!r} is used twice; start each line with its own id"
                raise mistake(path, line, message)
            topics[topic.id] = Topic(topic.id, earlier.text, earlier.examples + topic.examples)
    if not topics:
        raise UserError(f"{path} holds no topics")
    return list(topics.values())


def _example(row: Row) -> Example:
    return Example(Path(row.text("example")), *row.span())


def _from_xml(text: str, path: Path) -> Iterator[tuple[int, Topic]]:
    for element in parse_xml(text, path).iter("videoTopic"):
        words = [
            word
            for description in element.iter("textDescription")
            for word in description.get("text", description.text or "").split()
        ]
        examples = []
        for child in element:
            if child.tag in ("imageExample", "videoExample"):
                cells = {
                    "example": attribute(child, "src", path),
                    "start": child.get("start", ""),
                    "end": child.get("stop", ""),
                }
                examples.append(_example(Row(path, line_of(child), cells)))
        topic = Topic(attribute(element, "num", path), " ".join(words), tuple(examples))
        yield line_of(element), topic


def _from_text(text: str, path: Path) -> Iterator[tuple[int, Topic]]:
    rows = find_table(text, path, _COLUMNS, ("id", "text or example"))
    if rows := rows or _table_without_ids(text, path):
        check_spelling(rows, "text", "example")
        if "example" in rows[0].cells:
            check_times(rows)
    for number, row in enumerate(rows or _listed_rows(text, path), 1):
        examples = (_example(row),) if row.optional("example") else ()
        name = row.identifier("id") if "id" in row.cells else str(number)
        yield row.line, Topic(name, " ".join(row.cells.get("text", "").split()), examples)


def _table_without_ids(text: str, path: Path) -> list[Row] | None:
    """Its header is the first line, or a query such as `title` could pass for one."""
    columns = {name: headings for name, headings in _COLUMNS.items() if name != "id"}
    first = next((line for _, line in content_lines(text)), "")
    if not find_table(f"{first}\nrow", path, columns, ("text",)):
        return None
    rows = find_table(text, path, columns, ("text",))
    if rows and rows[0].others:
        raise UserError(f"{path}: {no_column('id', rows[0].others)}")
    return rows


def _listed_rows(text: str, path: Path) -> list[Row]:
    """Either every line starts with an id, or the lines are the queries."""
    lines = dict(content_lines(text))
    ids = {
        n: found for n, line in lines.items() if (found := _NUMBER.match(line) or _WORD.match(line))
    }
    first = min(ids, default=0)
    above = [number for number in lines if number < first]
    if first - 1 not in lines and len(above) == len(lines) - len(ids) <= len(ids):
        for number in above:  # a gap sets them apart
            note_title(path, number, lines.pop(number))
    if 2 * len(ids) < len(lines):
        return [Row(path, n, {"text": line}) for n, line in lines.items()]
    if number := min(lines.keys() - ids.keys(), default=0):
        advice = (
            "give every line an id and a tab, or head the file `query`; start a title with '# '"
        )
        raise mistake(path, number, f"no topic number, unlike line {first}; {advice}")
    if ids and ids[first][1].casefold() in ("id", *_COLUMNS["id"]):
        raise mistake(path, first, no_column("text", [lines[first][ids[first].end() :]]))
    return [
        Row(path, n, {"id": found[1], "text": _cell(lines[n][found.end() :], found[2])})
        for n, found in ids.items()
    ]


def _cell(words: str, separator: str | None) -> str:
    """Without the quotation marks and empty cells that a spreadsheet adds."""
    if separator:
        words = words.rstrip(f"{separator} ")
        if len(cells := split_line(words, separator)) == 1:
            return cells[0]
    return words
