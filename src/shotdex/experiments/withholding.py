"""Keep the answers of the split being ranked, and of the test split, from every method."""

from dataclasses import replace
from typing import Any

from shotdex.experiments.collection import Collection
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.store.jobs import Input, Job

_ANSWERS = ("labels", "judgments")


def without_answers(run: Run, collection: Collection, posed: str) -> Run:
    splits = {name: run.items_of(name) for name in (posed, "test") if name in collection.members}
    screened = {
        name: withhold_answers(rows=run.supplied[name], **splits)
        for name in _ANSWERS
        if name in run.supplied
    }
    return replace(run, supplied={**run.supplied, **screened})


@step(".json", name="training_answers")
def withhold_answers(job: Job, rows: Input, **splits: Input) -> list[dict[str, Any]]:
    """A row names an item by its file, by its shot's id, or both."""
    withheld = [Part(split) for split in splits.values()]
    return [
        row
        for row in rows.load()
        if not any(row["file"] in split.files or row["shot"] in split.numbers for split in withheld)
    ]
