"""Steps: plain functions that become Snakemake rules, with outputs named by their arguments.

Calling a step computes nothing. It returns the `Artifact` that the workflow will build: arguments
that are artifacts become the rule's inputs, and the rest, which must be JSON values, its settings.
The function then gets a `StepJob`, an `Input` for each artifact, and the settings as they were.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from shotdex.library.artifacts import Artifact, Stage
from shotdex.library.library import Library
from shotdex.methods.loading import load_module, reference_to
from shotdex.storage import atomic, write_json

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

    def __call__(self, **arguments: Any) -> Artifact:
        inputs = {name: value for name, value in arguments.items() if isinstance(value, Artifact)}
        settings = {name: value for name, value in arguments.items() if name not in inputs}
        settings[_CODE] = reference_to(sys.modules[self.function.__module__])
        artifact = Artifact(self.stage, settings, inputs)
        if self.scope == "single" and any(a.stage.scope != "single" for a in inputs.values()):
            stages = {source.stage.name for source in artifact.upstream().values()}
            if PART_STAGE not in stages:  # it would not notice new videos
                raise TypeError(f"{self.stage.name} reads the library, so it needs a part as input")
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

    def register(function: Callable[..., Any]) -> Step:
        made = Step(function, suffix, scope, version, threads, mem_mb, light)
        STEPS[made.stage.name] = made
        return made

    return register


def is_step(artifact: Artifact) -> bool:
    return _CODE in artifact.settings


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


def _save(result: Any, path: Path) -> None:
    if path.suffix == ".json":
        write_json(path, result, compact=True)
        return
    import numpy as np

    if path.suffix == ".npy":
        np.save(path, result, allow_pickle=False)
    else:
        np.savez(path, allow_pickle=False, **result)
