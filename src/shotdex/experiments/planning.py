"""Plan every run on every collection that poses its task."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from shotdex.errors import MissingPackageError, UserError
from shotdex.experiments.collection import Collection
from shotdex.experiments.sweeps import ExpandedRun
from shotdex.experiments.task import load_task
from shotdex.experiments.withholding import without_answers
from shotdex.methods.run import NotApplicable, Run
from shotdex.store.artifacts import Artifact
from shotdex.terminal import note


class PlannedRun(NamedTuple):
    """`entry` is its line of results/plan.json, from which a `Result` is read."""

    collection: Collection
    artifacts: list[Artifact]
    entry: dict[str, Any]

    @property
    def place(self) -> str:
        """Of its run files within results/runs, without their suffixes."""
        return "{collection}/{task}/{name}".format_map(self.entry)


def plan_runs(
    collections: Sequence[Collection], runs: Sequence[ExpandedRun], asked_for: bool
) -> list[PlannedRun]:
    """A run that was `asked_for` by name must fit some collection; named runs need not."""
    planned = []
    for run in runs:
        wanted = run.entry.collections
        if unknown := set(wanted or ()) - {collection.name for collection in collections}:
            raise UserError(f"run {run.name}: there is no collection {min(unknown)!r}")
        fitting, obstacles = [], []
        for collection in collections:
            try:
                if wanted is None or collection.name in wanted:
                    fitting += list(_plan_run(collection, run))
            except NotApplicable as obstacle:
                obstacles.append(f"{collection.name}: {obstacle}")
            except MissingPackageError as error:
                if asked_for:
                    raise UserError(f"run {run.name}: {error}") from None
                note(f"run {run.name} is left out: {error}")
        if obstacles and (wanted or (asked_for and not fitting)):
            raise UserError(f"run {run.name} does not fit collection {'; '.join(obstacles)}")
        planned += fitting
    if not planned:
        raise UserError("no run fits any collection; does each have topics or labels?")
    for collection in collections:
        _warn_of_unused_features(collection, planned)
    return planned


def _warn_of_unused_features(collection: Collection, planned: Sequence[PlannedRun]) -> None:
    """A misspelt name would leave our own features in their place."""
    for name in collection.settings.features:
        given = collection.supplied[f"features.{name}"].folder
        if not any(given in run.artifacts[0].upstream() for run in planned):
            note(f"collection {collection.name}: no run uses features.{name}")


def _plan_run(collection: Collection, expanded: ExpandedRun) -> Iterator[PlannedRun]:
    task_name = expanded.method.TASK
    task = load_task(task_name)
    splits = task.splits(collection)
    if not splits:
        raise NotApplicable(f"it poses no {task_name} task")
    for split in splits:
        if split == "validation" and expanded.sweep is None:
            continue  # there is nothing to choose
        problem = task.pose(collection, split)
        run = Run(
            expanded.parameters,
            problem.ranked,
            problem.queries,
            {**collection.members, **problem.members},
            {**collection.supplied, **problem.supplied},
            collection.library,
        )
        run = without_answers(run, collection, split)
        if not isinstance(answer := expanded.method.plan(run), Artifact):
            raise UserError(f"run {expanded.name}: `plan` must return what its last step gives")
        evaluation = task.evaluate(collection, run, answer, problem.truth)
        figures = run.figures if split == "test" else []
        entry = {
            "collection": collection.name,
            "task": task_name,
            "part": split,
            "name": expanded.name,
            "method": expanded.entry.method,
            "sweep": expanded.sweep,
            "swept": expanded.swept,
            "parameters": expanded.parameters.model_dump(mode="json"),
            "xml": expanded.entry.xml,
            "smoke_test": collection.settings.sample,
            "evaluation": evaluation.folder,
            "figures": [figure.folder for figure in figures],
        }
        yield PlannedRun(collection, [evaluation, *figures], entry)
