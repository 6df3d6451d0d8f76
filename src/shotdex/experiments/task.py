"""What a task's module provides. A method names its task, which is a module in tasks/."""

import importlib
import pkgutil
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from shotdex.errors import UserError
from shotdex.experiments import tasks
from shotdex.experiments.collection import Collection
from shotdex.experiments.results import Result
from shotdex.methods.run import Run
from shotdex.store.artifacts import Artifact


class Problem(NamedTuple):
    """A task as the test or validation split poses it.

    `ranked` names the split whose files are ranked. `members` and `supplied` add to the
    collection's, or replace them: so a task may rank a split of its own.
    """

    ranked: str
    queries: Artifact
    truth: Artifact
    members: Mapping[str, Artifact] = {}
    supplied: Mapping[str, Artifact] = {}


class Task(Protocol):
    """A task may also define, for its section of the report:

    `LOWER_IS_BETTER`, a set of measures;
    `hits(result: Result, topics: list[str]) -> dict[topic, list[Hit]]`, for thumbnails;
    `extras(results: list[Result]) -> list[Table | Picture]`.
    """

    def splits(self, collection: Collection) -> list[str]:
        """Which of "test" and "validation" pose this task; neither, if the collection does not."""

    def pose(self, collection: Collection, split: str) -> Problem: ...

    def evaluate(
        self, collection: Collection, run: Run, answer: Artifact, truth: Artifact
    ) -> Artifact:
        """A step that scores what the method's `plan` returned, and calls `write_summary`."""

    def run_files(self, result: Result) -> dict[str, str]:
        """The text of a run's submission files, by suffix."""

    def truth_file(self, result: Result) -> str:
        """The text of the right answers that the run was scored on."""


def load_task(name: str) -> Task:
    try:
        return importlib.import_module(f"shotdex.experiments.tasks.{name}")
    except ModuleNotFoundError:
        known = ", ".join(module.name for module in pkgutil.iter_modules(tasks.__path__))
        raise UserError(f"there is no task {name!r}; choose from {known}") from None
