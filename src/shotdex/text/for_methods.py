"""The text of a run's videos, for a method's `plan` and its steps."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np

from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.text.passages import read_passages
from shotdex.text.planning import TextPlan, plan_text


def run_text(run: Run) -> TextPlan:
    """Inputs for a step that also takes a part. A collection's transcripts replace speech."""
    given = None
    if "transcripts" in run.supplied:
        given = {f"members-{name}": members for name, members in run.members.items()}
        given["transcripts"] = run.supplied["transcripts"]
    return plan_text(run.library, run.parameters, transcripts=given)


class ItemsInTime:
    """Finds the items of a part that a span of a video falls in."""

    def __init__(self, part: Part) -> None:
        numbers = defaultdict(list)
        for number, item in enumerate(part.items):
            numbers[item.video].append(number)
        self._numbers = {video: np.array(found) for video, found in numbers.items()}
        self._starts = np.array([item.start for item in part.items])
        self._ends = np.array([item.end for item in part.items])

    def during(
        self, video: str, start: float | None = None, end: float | None = None
    ) -> np.ndarray:
        """Every item of the video if there are no times."""
        numbers = self._numbers.get(video, np.empty(0, np.int64))
        if start is None or end is None:
            return numbers
        starts, ends = self._starts[numbers], self._ends[numbers]
        begun = (starts < end) | (starts <= start)
        return numbers[begun & ((start < ends) | (starts == ends))]  # a still lasts no time


def item_texts(part: Part, passages: Path, sources: Collection[str]) -> list[str]:
    """What these sources (see passages.py) say during each item, from `run_text(run).passages`."""
    items = ItemsInTime(part)
    texts: list[list[str]] = [[] for _ in part.items]
    for passage in read_passages(passages):
        if passage.source in sources:
            for number in items.during(passage.video, passage.start, passage.end):
                texts[number].append(passage.text)
    return [" ".join(pieces) for pieces in texts]
