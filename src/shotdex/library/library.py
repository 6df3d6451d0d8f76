"""A library on disk: its catalogue, and the artifacts that queries read."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from shotdex.errors import DamageError, UserError
from shotdex.library.artifacts import STORE, Artifact, Stage
from shotdex.library.catalogue import Catalogue, state_of
from shotdex.library.seals import is_intact
from shotdex.library.store import key_of, name_of, outputs_in
from shotdex.machine import cache_folder
from shotdex.storage import digest, write_json

_IN_USE = "in-use.json"
_KEPT = "run "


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
        return state_of(self.batches)

    @property
    def cache(self) -> Path:
        """For answers that this machine keeps about the library; erasing a video empties it."""
        return cache_folder() / "answers" / digest(str(self.folder))

    def refresh(self) -> None:
        """After changing the catalogue."""
        for name in ("batches", "state"):
            vars(self).pop(name, None)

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
        folders = in_use[artifact.stage.name]
        kept = list(dict.fromkeys([folders[0], artifact.folder]))
        if older := [folder for folder in folders if folder not in kept]:
            write_json(self.store / _IN_USE, in_use | {artifact.stage.name: kept})
        return older

    def find(self, stage: Stage) -> tuple[Artifact, Path] | None:
        """The newest finished output of a stage that spans the library."""
        for folder in self._in_use().get(stage.name, []):
            output = self.latest(folder)
            if output and (artifact := Artifact.load(self.store, folder)).stage == stage:
                if not is_intact(output):
                    raise DamageError(output)
                return artifact, output
        return None

    def find_whole(self, stage: Stage) -> tuple[Artifact, Path] | None:
        """Like `find`, for copying from: it is read in full, and None if it is damaged."""
        with suppress(DamageError):
            if (found := self.find(stage)) and is_intact(found[1], thorough=True):
                return found
        return None

    def planned(self, stage: Stage) -> Iterator[Artifact]:
        """The artifacts that queries read, have read, or are to read once they are built."""
        for folder in self._in_use().get(stage.name, []):
            with suppress(DamageError):
                yield Artifact.load(self.store, folder)

    def latest(self, folder: str) -> Path | None:
        """Of an artifact that spans the library, the output for its state, or else the newest."""
        built = outputs_in(self.store / folder)
        if len(built) > 1:
            built.sort(key=lambda path: (key_of(path) != self.state, -path.stat().st_mtime_ns))
        return next(iter(built), None)

    def uses(self, stage: Stage) -> bool:
        return stage.name in self._in_use()

    def read_now(self) -> list[Path]:
        """The outputs that queries would find."""
        stages = (folders for name, folders in self._in_use().items() if not name.startswith(_KEPT))
        found = (next(filter(None, map(self.latest, folders)), None) for folders in stages)
        return list(filter(None, found))

    def keep(self, run: str, artifacts: Iterable[Artifact]) -> None:
        """Note what a named run needs, so that cleaning spares it."""
        in_use, folders = self._in_use(), sorted({artifact.folder for artifact in artifacts})
        if in_use.get(_KEPT + run) != folders:
            write_json(self.store / _IN_USE, in_use | {_KEPT + run: folders})

    def used_folders(self) -> set[str]:
        """What queries read or are to read once it is built, what runs need, and their inputs."""
        used = {name_of(output.parent) for output in self.read_now()}
        for name, folders in self._in_use().items():
            used.update(folders if name.startswith(_KEPT) else folders[:1])
        for folder in list(used):
            with suppress(DamageError):
                used.update(Artifact.load(self.store, folder).upstream())
        return used

    def require(self, stage: Stage, only: str) -> tuple[Artifact, Path]:
        """Like `find`; `only` is what to pass to `shotdex index --only` if it is not there."""
        if found := self.find(stage):
            return found
        import shlex

        command = f"shotdex index --only {only} --library {shlex.quote(str(self.folder))}"
        raise UserError(f"the library has no {stage.name} index yet: run `{command}`")

    def _in_use(self) -> dict[str, list[str]]:
        path = self.store / _IN_USE
        try:
            return json.loads(path.read_bytes()) if path.exists() else {}
        except ValueError:
            raise DamageError(path) from None
