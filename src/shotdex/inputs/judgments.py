"""Read judgments in any layout, including those that name files and times instead of shots."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.tables import (
    FILE,
    SPAN,
    VERDICT_HEADINGS,
    YES_OR_NO,
    Columns,
    Row,
    find_table,
    missing_column,
    parse_table,
)
from shotdex.inputs.text import is_whole, place, read_text
from shotdex.inputs.topics import Topic
from shotdex.inputs.trec import ONLY_STRATUM, Pool, Qrels, field_lines
from shotdex.inputs.unknown_columns import check_spelling, check_times, check_verdicts

_COLUMNS: Columns = {
    "topic": ("topic id", "topic number", "query id", "qid", "query", "concept"),
    "shot": ("shot id", "doc id", "docno"),
    "relevance": (*VERDICT_HEADINGS, "rel", "grade", "score"),
    "stratum": (),
    **FILE,
    **SPAN,
}
_REQUIRED = ("topic", "shot or file")
_CAPTIONS: Columns = {**FILE, "text": ("caption", "sentence", "query", "description")}


@dataclass(frozen=True, slots=True)
class Judgment:
    """The relevance to a topic of a shot, a file, or the part of a file between two times."""

    topic: str
    shot: str | None = None
    file: str | None = None
    start: float | None = None
    end: float | None = None
    relevance: int = 1  # above 0 relevant, 0 not, below 0 pooled but not judged
    stratum: str = ONLY_STRATUM
    where: str = field(default="", compare=False)  # file and line, for messages


def read_judgments(path: Path) -> list[Judgment]:
    """NIST's sampled qrels, trec_eval's qrels, or a table with a header."""
    return parse_judgments(read_text(path), path)


def parse_judgments(text: str, path: Path) -> list[Judgment]:
    seen: dict[tuple[object, ...], Judgment] = {}
    for judgment in _judgments(text, path):
        subject = (judgment.topic, judgment.shot, judgment.file, judgment.start, judgment.end)
        if seen.setdefault(subject, judgment) != judgment:
            item = judgment.shot or judgment.file
            raise UserError(f"{judgment.where}: {item} was judged otherwise for this topic above")
    return list(seen.values())


def read_captions(path: Path) -> tuple[list[Topic], list[Judgment]]:
    """Each caption as a topic, numbered from 1, whose one relevant item is its file."""
    rows = parse_table(read_text(path), path, _CAPTIONS, ("file", "text"))
    numbered = {str(number): row for number, row in enumerate(rows, 1)}
    return (
        [Topic(topic, " ".join(row.text("text").split())) for topic, row in numbered.items()],
        [
            Judgment(topic, file=row.text("file"), where=row.where)
            for topic, row in numbered.items()
        ],
    )


def pool_judgments(
    judgments: Iterable[Judgment], shots_of: Callable[[Judgment], Iterable[str]]
) -> Qrels:
    """Qrels over the shots that each judgment covers; the highest relevance of a shot holds."""
    qrels: dict[str, Pool] = {}
    for judgment in judgments:
        pool = qrels.setdefault(judgment.topic, {})
        for shot in shots_of(judgment):
            if shot not in pool or pool[shot][1] < judgment.relevance:
                pool[shot] = (judgment.stratum, judgment.relevance)
    return qrels


def _judgments(text: str, path: Path) -> list[Judgment]:
    if not (rows := find_table(text, path, _COLUMNS, _REQUIRED)):
        try:
            return list(_qrels_judgments(text, path))
        except UserError as error:
            raise missing_column(text, path, _COLUMNS, _REQUIRED, least=2) or error from None
    check_verdicts(rows, "relevance")
    check_spelling(rows, "stratum")
    check_times(rows)
    return list(map(_judgment, rows))


def _qrels_judgments(text: str, path: Path) -> Iterator[Judgment]:
    layout = "'topic 0 shot [stratum] relevance' (a table needs a header: topic, and shot or file)"
    for line, fields in field_lines(text, path, layout, _is_judgment):
        stratum = fields[3] if len(fields) == 5 else ONLY_STRATUM
        yield Judgment(
            fields[0],
            fields[2],
            relevance=int(fields[-1]),
            stratum=stratum,
            where=place(path, line),
        )


def _is_judgment(fields: list[str]) -> bool:
    return len(fields) in (4, 5) and all(fields) and is_whole(fields[-1].removeprefix("-"))


def _judgment(row: Row) -> Judgment:
    if row.cells.get("relevance", "")[-1:].isdecimal():
        relevance = row.whole_number("relevance")
    else:
        relevance = row.choice("relevance", YES_OR_NO, default=1)
    stratum = row.optional("stratum") or ONLY_STRATUM
    (shot, file), (start, end) = row.item(), row.span()
    return Judgment(row.identifier("topic"), shot, file, start, end, relevance, stratum, row.where)
