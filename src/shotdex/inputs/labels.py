"""Read which concepts appear in which files or shots."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from shotdex.inputs.tables import (
    FILE,
    SHOT,
    SPAN,
    VERDICT_HEADINGS,
    YES_OR_NO,
    Columns,
    parse_table,
)
from shotdex.inputs.text import read_text
from shotdex.inputs.unknown_columns import check_times, check_verdicts

Answer = Literal["positive", "negative", "skip"]

_COLUMNS: Columns = {
    **FILE,
    **SHOT,
    **SPAN,
    "concept": ("concept name", "label", "tag", "keyword", "class", "category"),
    "judgment": (*VERDICT_HEADINGS, "present", "annotation", "value"),
}
_ANSWERS: dict[int, Answer] = {1: "positive", 0: "negative", -1: "skip"}


@dataclass(frozen=True, slots=True)
class Label:
    """A concept in a file, in one shot, or between two times. It has a file, a shot or both."""

    file: str | None
    concept: str
    shot: str | None = None
    start: float | None = None
    end: float | None = None
    judgment: Answer = "positive"
    where: str = field(default="", compare=False)  # file and line, for messages


def read_labels(path: Path) -> list[Label]:
    labels = []
    # No -1: it means negative to a classifier and unjudged to NIST.
    meanings = {**YES_OR_NO, "p": 1, "1": 1, "0": 0}
    rows = parse_table(read_text(path), path, _COLUMNS, ("file or shot", "concept"))
    check_verdicts(rows, "judgment")
    check_times(rows)
    for row in rows:
        shot, file = row.item()
        answer = _ANSWERS[row.choice("judgment", meanings, default=1)]
        concept = " ".join(row.text("concept").split())
        start, end = row.span()
        labels.append(Label(file, concept, shot, start, end, answer, row.where))
    return labels
