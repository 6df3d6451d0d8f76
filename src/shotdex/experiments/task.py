"""What a task's module provides. A method names its task, which is a module in tasks/."""

import importlib
import pkgutil
from typing import Protocol

from shotdex.errors import UserError
from shotdex.experiments import tasks
from shotdex.experiments.collection import Collection
from shotdex.experiments.results import Result
from shotdex.methods.run import Run
from shotdex.store.artifacts import Artifact


class Task(Protocol):
    """A task may also define, for its section of the report:

    `LOWER_IS_BETTER`, a set of measures;
    `hits(result: Result, topics: list[str]) -> dict[topic, list[Hit]]`, for thumbnails;
    `extras(results: list[Result]) -> list[Table | Picture]`.

    To rank only some of a part's files, it defines `own_parts(collection, part)`: the members of
    a part of its own, under the name that `parts` gives. `supplied(collection, part)` adds to what
    a method can ask for with `Run.need`.
    """

    def parts(self, collection: Collection) -> dict[str, str]:
        """Which part's files are ranked for "test", and for "validation" if there is one.

        Empty if the collection does not pose this task.
        """

    def queries(self, collection: Collection, part: str) -> Artifact:
        """What runs are asked in the test or validation part."""

    def evaluate(self, collection: Collection, part: str, run: Run, answer: Artifact) -> Artifact:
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
