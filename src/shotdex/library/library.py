"""A library on disk: its catalogue, and the artifacts that queries read."""

import json
import os
from functools import cached_property
from pathlib import Path

from shotdex.errors import UserError
from shotdex.library.artifacts import RECIPE, STORE, Artifact, Stage
from shotdex.library.catalogue import Catalogue
from shotdex.storage import write_json

_IN_USE = "in-use.json"


def default_library() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("SHOTDEX_LIBRARY") or user_data_path("shotdex") / "library")


class Library:
    def __init__(self, folder: str | Path | None = None, create: bool = False) -> None:
        self.folder = Path(folder or default_library()).expanduser().absolute()
        self.store = self.folder / STORE
        self.catalogue = Catalogue(self.folder, create)
        if create:
            self.store.mkdir(exist_ok=True)

    @cached_property
    def batches(self) -> dict[str, set[str]]:
        """The live videos of each batch, as of the first time this is asked."""
        return self.catalogue.live_batches()

    @cached_property
    def state(self) -> str:
        return self.catalogue.state()

    def path(self, artifact: Artifact, batch: str = "") -> Path:
        """Where an artifact's file for `batch`, or for the library as it is now, belongs."""
        state = self.state if artifact.stage.scope == "library" else ""
        return self.store / artifact.file(batch, state)

    def use(self, artifact: Artifact) -> None:
        """Have queries read this artifact as soon as it is built, and the one before until then."""
        artifact.declare(self.store)
        in_use = self._in_use()
        older = in_use.get(artifact.stage.name, [])
        if older[:1] != [artifact.folder]:
            folders = list(dict.fromkeys([artifact.folder, *older]))
            write_json(self.store / _IN_USE, in_use | {artifact.stage.name: folders})

    def replaced_by(self, artifact: Artifact) -> list[str]:
        """Forget the folders that queries read before this built artifact, and return them."""
        in_use = self._in_use()
        older = [folder for folder in in_use[artifact.stage.name] if folder != artifact.folder]
        if older:
            write_json(self.store / _IN_USE, in_use | {artifact.stage.name: [artifact.folder]})
        return older

    def find(self, stage: Stage) -> tuple[Artifact, Path] | None:
        """The newest finished output of a stage that spans the library."""
        for folder in self._in_use().get(stage.name, []):
            built = outputs_in(self.store / folder)
            if built and (artifact := Artifact.load(self.store, folder)).stage == stage:
                return artifact, max(built, key=lambda path: path.stat().st_mtime_ns)
        return None

    def require(self, stage: Stage, only: str) -> tuple[Artifact, Path]:
        """Like `find`; `only` is what to pass to `shotdex index --only` if it is not there."""
        if found := self.find(stage):
            return found
        import shlex

        command = f"shotdex index --only {only} --library {shlex.quote(str(self.folder))}"
        raise UserError(f"the library has no {stage.name} index yet: run `{command}`")

    def _in_use(self) -> dict[str, list[str]]:
        path = self.store / _IN_USE
        return json.loads(path.read_text()) if path.exists() else {}


def outputs_in(folder: Path) -> list[Path]:
    """The finished files of one artifact."""
    return [path for path in folder.glob("[!.]*") if path.name != RECIPE]
