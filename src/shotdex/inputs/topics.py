"""Read search topics: `id text` lines, a table with a header, or NIST's XML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.limits import QUERY_CHARACTERS
from shotdex.inputs.tables import SPAN, Columns, Row, find_table, split_line
from shotdex.inputs.text import content_lines, mistake, read_text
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
_ID = re.compile(r'"?([^\s,;|"]+?)"?[:.)]?(?: *([\t,;|])|\s+|$)')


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
                examples.append(_example(Row(path, line_of(child), cells, "")))
        topic = Topic(attribute(element, "num", path), " ".join(words), tuple(examples))
        yield line_of(element), topic


def _from_text(text: str, path: Path) -> Iterator[tuple[int, Topic]]:
    rows = find_table(text, path, _COLUMNS, ("id", "text"))
    for row in _headerless_rows(text, path) if rows is None else rows:
        examples = (_example(row),) if row.optional("example") else ()
        yield row.line, Topic(row.identifier("id"), " ".join(row.cells["text"].split()), examples)


def _headerless_rows(text: str, path: Path) -> list[Row]:
    rows = []
    for number, line in content_lines(text):
        match = _ID.match(line)
        if match is None:
            raise mistake(path, number, "write the topic's id, then its text")
        separator, words = match[2] or " ", line[match.end() :]
        if separator != " ":
            words = words.rstrip(f"{separator} ")
            words = cells[0] if len(cells := split_line(words, separator)) == 1 else words
        rows.append(Row(path, number, {"id": match[1], "text": words}, separator))
    return _without_title(rows, text.split("\n"))


def _without_title(rows: list[Row], lines: list[str]) -> list[Row]:
    """Lines above numbered topics are a title. Among ids that are words, none is."""
    numbered = [row for row in rows if re.search(r"\d", row.cells["id"])]
    if not numbered:
        return rows
    first = numbered[0]
    has_gap = first.line > 1 and not lines[first.line - 2].strip(",;\t ")
    if 2 * len(numbered) < len(rows) and not has_gap:
        return rows
    topics = []
    for row in rows:
        has_own_cell = row.separator == first.separator != " " and row.cells["text"]
        if has_own_cell or re.search(r"\d", row.cells["id"]):
            topics.append(row)
        elif row.line > first.line or "\t" in lines[row.line - 1].rstrip():
            raise row.mistake("no topic number, unlike the other lines; keep a topic on one line")
    return topics
