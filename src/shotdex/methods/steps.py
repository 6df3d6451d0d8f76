"""Steps: plain functions that become Snakemake rules, with outputs named by their arguments.

Calling a step computes nothing. It returns the `Artifact` that the workflow will build: arguments
that are artifacts become the rule's inputs, and the rest, which must be JSON values, its settings.
The function then gets a `StepJob`, an `Input` for each artifact, and the settings as they were.
"""

import inspect
import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from shotdex.errors import UserError
from shotdex.library.artifacts import Artifact, Stage
from shotdex.library.library import Library
from shotdex.methods.loading import load_module, reference_to
from shotdex.storage import atomic

Locate = Callable[[Artifact, str], Path]

# Every step whose module has been imported, by the name of its rule.
STEPS: dict[str, "Step"] = {}
# The stages whose output depends on which videos a part has.
PART_STAGE = "methods_part_list_items"
_CODE = "$code"


@dataclass(frozen=True)
class Input:
    """A finished artifact. `batch` is the job's own, if it has one."""

    artifact: Artifact
    locate: Locate
    batch: str = ""

    @property
    def path(self) -> Path:
        return self.locate(self.artifact, self.batch)

    def of(self, batch: str) -> "Input":
        """The same artifact's file for another batch."""
        return Input(self.artifact, self.locate, batch)

    def source(self, name: str) -> "Input":
        """One of this artifact's own inputs."""
        return Input(self.artifact.inputs[name], self.locate, self.batch)

    def load(self) -> Any:
        """What the step returned: a JSON value, an array, or a mapping of arrays."""
        if self.path.suffix == ".json":
            return json.loads(self.path.read_text())
        import numpy as np

        return np.load(self.path)


@dataclass(frozen=True)
class StepJob:
    """A step that returns nothing writes `output` itself: a folder if it has no suffix."""

    library: Library
    output: Path
    batch: str
    threads: int


@dataclass(frozen=True)
class Step:
    function: Callable[..., Any]
    suffix: str
    scope: Literal["batch", "single"]
    version: int
    threads: int
    mem_mb: int
    light: bool

    @cached_property
    def stage(self) -> Stage:
        module = self.function.__module__.removeprefix("shotdex.").removeprefix("experiments.")
        name = f"{module}.{self.function.__name__}".replace(".", "_")
        return Stage(name, self.version, self.scope, self.suffix)

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    def __call__(self, *unnamed: Any, **arguments: Any) -> Artifact:
        inputs = {name: value for name, value in arguments.items() if isinstance(value, Artifact)}
        settings = {name: value for name, value in arguments.items() if name not in inputs}
        try:  # now, and not when the job's turn comes, hours later
            if unnamed:
                raise TypeError("name each argument, as in part=run.part")
            self._signature.bind(None, **arguments)
            json.dumps(settings)
        except TypeError as error:
            raise UserError(f"step {self.stage.name}: {error}") from None
        settings[_CODE] = reference_to(sys.modules[self.function.__module__])
        artifact = Artifact(self.stage, settings, inputs)
        if self.scope == "single" and any(a.stage.scope != "single" for a in inputs.values()):
            stages = {source.stage.name for source in artifact.upstream().values()}
            if PART_STAGE not in stages:  # it would not notice new videos
                raise UserError(f"step {self.stage.name} reads the library, so give it a part too")
        return artifact


def step(
    suffix: str = ".json",
    scope: Literal["batch", "single"] = "single",
    version: int = 1,
    threads: int = 1,
    mem_mb: int = 1000,
    light: bool = False,
) -> Callable[[Callable[..., Any]], Step]:
    """Make a function a step. What it returns is stored as `suffix`: .json, .npy or .npz.

    With `scope="batch"` it runs for each batch of videos, so new videos redo no old work.
    In the package, raise `version` when a change gives other output; users' files need not.
    A `light` step takes seconds, so on a cluster it stays on the submitting host.
    """
    if not re.fullmatch(r"(\.\w+)?", str(suffix)) or scope not in ("batch", "single"):
        raise UserError('write @step(".json"), ".npy", ".npz" or ""; a scope is batch or single')

    def register(function: Callable[..., Any]) -> Step:
        made = Step(function, suffix, scope, version, threads, mem_mb, light)
        STEPS[made.stage.name] = made
        return made

    return register


def run_step(
    artifact: Artifact, library: Library, locate: Locate, batch: str, threads: int
) -> None:
    """Compute one file of a step's artifact, whose inputs exist."""
    settings = dict(artifact.settings)
    load_module(settings.pop(_CODE)[0])
    inputs = {name: Input(source, locate, batch) for name, source in artifact.inputs.items()}
    with atomic(locate(artifact, batch)) as scratch:
        if not artifact.stage.suffix:
            scratch.mkdir()
        job = StepJob(library, scratch, batch, threads)
        result = STEPS[artifact.stage.name].function(job, **inputs, **settings)
        if result is not None:
            _save(result, scratch)
        elif not scratch.exists():
            raise UserError(f"step {artifact.stage.name} neither returned nor wrote a result")


def _save(result: Any, path: Path) -> None:
    if path.suffix == ".json":
        path.write_text(json.dumps(result, default=_plain) + "\n")
        return
    import numpy as np

    if path.suffix == ".npy":
        np.save(path, result, allow_pickle=False)
    else:
        np.savez(path, allow_pickle=False, **result)


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    if not hasattr(value, "tolist"):
        raise UserError(f"a step's .json result cannot hold a {type(value).__name__}")
    return value.tolist()
