"""Stages, and their artifacts: each named by exactly the settings and inputs that shaped it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from shotdex.errors import DamageError, UserError
from shotdex.storage import digest, write_json

STORE = "artifacts"
RECIPE = "recipe.json"
# The library's own stages keep a second copy, since their outputs are of no use without one.
SPARE_RECIPE = ".spare-recipe.json"
# The setting that stands for a method's source code.
CODE = "$code"

# An artifact is a file for each batch, for each state of the library, or just one.
Scope = Literal["batch", "library", "single"]

# Every stage whose module has been imported, by name.
STAGES: dict[str, "Stage"] = {}


@dataclass(frozen=True, eq=False)
class Stage:
    """A step of the workflow, as `methods.steps.step` declares it. That explains the fields.

    Calling it computes nothing, and gives the artifact that those arguments name.
    """

    name: str
    version: int | None
    scope: Scope
    suffix: str = ""
    function: Callable[..., Any] | None = None
    check: Callable[["Artifact"], "Artifact"] = lambda artifact: artifact
    axes: tuple[str, ...] = ()
    threads: int = 1
    mem_mb: int = 1000
    light: bool = False
    only: tuple[str, ...] = ()
    plan: Callable[..., "Artifact"] | None = None
    weight: float = 0.0
    seconds: Callable[..., float] | None = None
    merge: Callable[..., None] | None = None
    salvage: Callable[..., bool] | None = None
    reads_videos: bool = False
    pins_model: bool = False

    def __call__(self, *unnamed: Any, **arguments: Any) -> "Artifact":
        if unnamed:
            raise UserError(f"step {self.name}: name each argument, as in part=run.part")
        inputs = {name: value for name, value in arguments.items() if isinstance(value, Artifact)}
        settings = {name: value for name, value in arguments.items() if name not in inputs}
        return self.check(Artifact(self, settings, inputs))

    @property
    def stored(self) -> dict[str, Any]:
        """What a recipe says of it."""
        return {name: getattr(self, name) for name in ("name", "version", "scope", "suffix")}


@dataclass(frozen=True, eq=False)
class Artifact:
    """A stage with its settings, and the artifacts it reads, by the names it calls them.

    No job makes one that has a `value`: it is a snapshot of something that the user supplied.
    """

    stage: Stage
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, "Artifact"] = field(default_factory=dict)
    value: tuple[Any] | None = None

    @cached_property
    def recipe(self) -> dict[str, Any]:
        return {
            "stage": self.stage.stored,
            "settings": dict(self.settings),
            "inputs": {name: artifact.folder for name, artifact in self.inputs.items()},
        }

    @cached_property
    def folder(self) -> str:
        """Relative to the store."""
        return f"{self.stage.name}/{digest(self.recipe)}"

    def file(self, batch: str = "", state: str = "") -> str:
        """Relative to the store."""
        key = {"batch": batch, "library": state, "single": "output"}[self.stage.scope]
        return f"{self.folder}/{key}{self.stage.suffix}"

    def is_of(self, *stages: Stage) -> bool:
        """Of any version."""
        return any(self.stage.name == stage.name for stage in stages)

    def upstream(self) -> dict[str, "Artifact"]:
        """This artifact and all it is made from, by folder, inputs first."""
        return self._upstream

    @cached_property
    def _upstream(self) -> dict[str, "Artifact"]:
        found: dict[str, Artifact] = {}
        for artifact in self.inputs.values():
            found |= artifact.upstream()
        return found | {self.folder: self}

    def write_recipe(self, store: Path) -> None:
        """From it, rules find their inputs and jobs their settings."""
        if not (path := store / self.folder / RECIPE).exists():
            write_json(path, self.recipe)
        if self.value and not (path := store / self.file()).exists():
            write_json(path, self.value[0], compact=True)

    @classmethod
    def load(cls, store: Path, folder: str) -> "Artifact":
        return _load(store.absolute(), folder, len(STAGES))


def read_recipe(store: Path, folder: str, name: str = RECIPE) -> dict[str, Any] | None:
    """None unless it is there, and is the one that the folder is named after."""
    try:
        recipe = json.loads((store / folder / name).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return recipe if folder.endswith(digest(recipe)) else None


@cache
def _load(store: Path, folder: str, stages_known: int) -> Artifact:
    """A stage that is not imported, or has changed since, is known by its recipe alone."""
    if not (recipe := read_recipe(store, folder) or read_recipe(store, folder, SPARE_RECIPE)):
        raise DamageError(store / folder / RECIPE)
    inputs = {name: Artifact.load(store, source) for name, source in recipe["inputs"].items()}
    stage = STAGES.get(recipe["stage"]["name"])
    if not stage or stage.stored != recipe["stage"]:
        stage = Stage(**recipe["stage"])
    return Artifact(stage, recipe["settings"], inputs)
