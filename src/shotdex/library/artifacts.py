"""Name each stage's output by exactly the settings and inputs that shaped it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from shotdex.errors import DamageError
from shotdex.storage import digest, write_json

STORE = "artifacts"
RECIPE = "recipe.json"

# An artifact is a file for each batch, for each state of the library, or just one.
Scope = Literal["batch", "library", "single"]


@dataclass(frozen=True)
class Stage:
    """A step of the workflow. Raise `version` when the same settings would give other output."""

    name: str
    version: int
    scope: Scope
    suffix: str = ""


@dataclass(frozen=True, eq=False)
class Artifact:
    """A stage with its settings, and the artifacts it reads, by the names it calls them."""

    stage: Stage
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, "Artifact"] = field(default_factory=dict)

    @cached_property
    def recipe(self) -> dict[str, Any]:
        return {
            "stage": vars(self.stage),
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

    def upstream(self) -> dict[str, "Artifact"]:
        """This artifact and all it is made from, by folder, inputs first."""
        return self._upstream

    @cached_property
    def _upstream(self) -> dict[str, "Artifact"]:
        found: dict[str, Artifact] = {}
        for artifact in self.inputs.values():
            found |= artifact.upstream()
        return found | {self.folder: self}

    def declare(self, store: Path) -> None:
        """Write the recipes from which rules find their inputs and jobs their settings."""
        for artifact in self.upstream().values():
            if not (path := store / artifact.folder / RECIPE).exists():
                write_json(path, artifact.recipe)

    @classmethod
    def load(cls, store: Path, folder: str) -> "Artifact":
        return _load(store.absolute(), folder)


def read_recipe(store: Path, folder: str) -> dict[str, Any] | None:
    """None unless it is there, and is the one that the folder is named after."""
    try:
        recipe = json.loads((store / folder / RECIPE).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return recipe if folder.endswith(digest(recipe)) else None


@cache
def _load(store: Path, folder: str) -> Artifact:
    if (recipe := read_recipe(store, folder)) is None:
        raise DamageError(store / folder / RECIPE)
    inputs = {name: _load(store, source) for name, source in recipe["inputs"].items()}
    return Artifact(Stage(**recipe["stage"]), recipe["settings"], inputs)
