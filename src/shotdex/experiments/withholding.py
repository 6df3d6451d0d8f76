"""Keep the answers of the split being ranked, and of the test split, from every method."""

from dataclasses import replace
from typing import Any

from shotdex.experiments.collection import Collection, once
from shotdex.methods.given import given
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

_ANSWERS = ("labels", "judgments")


def without_answers(run: Run, collection: Collection, posed: str) -> Run:
    names = tuple(name for name in dict.fromkeys((posed, "test")) if name in collection.members)
    splits = {name: run.items_of(name) for name in names}
    screened = {
        name: withhold_answers(
            rows=_of_other_files(collection, run.supplied[name], names), **splits
        )
        for name in _ANSWERS
        if name in run.supplied
    }
    return replace(run, supplied={**run.supplied, **screened})


@once
def _of_other_files(collection: Collection, rows: Artifact, splits: tuple[str, ...]) -> Artifact:
    """Done while planning, so that correcting a test label reruns no method."""
    assert rows.value
    withheld = {file for split in splits for file in collection.splits[split]}
    return given([row for row in rows.value[0] if row["file"] not in withheld])


@step(".json", name="training_answers")
def withhold_answers(job: Job, rows: Input, **splits: Input) -> list[dict[str, Any]]:
    """A shot's id is known only once shots are found. A number counts within the row's file."""
    withheld = {item.id for split in splits.values() for item in Part(split).items}
    return [
        row
        for row in rows.load()
        if row["shot"] not in withheld or (row["file"] and row["shot"].isdecimal())
    ]
