"""Put a named run's method to work on a whole library, for `--method`.

`shotdex index --method` builds what does not depend on the query. A query then runs the remaining
steps itself, in a temporary folder, through the same functions as the rules.
"""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from shotdex.errors import UserError
from shotdex.library.artifacts import Artifact
from shotdex.library.library import Library
from shotdex.machine import usable_cores
from shotdex.methods.given import GIVEN, given
from shotdex.methods.members import members_of
from shotdex.methods.part import Part
from shotdex.methods.run import Run, RunSettings
from shotdex.methods.steps import Input, run_step


class DirectRun:
    """The library is both the test and the training part; its items' `file` is the video's id."""

    def __init__(
        self, library: Library, name: str, method: ModuleType, parameters: RunSettings
    ) -> None:
        self.library, self.name, self.method, self.parameters = library, name, method, parameters

    def library_side(self) -> list[Artifact]:
        """The artifacts that every query of this run shares."""
        run, answer, asked = self._plan(self.library.store, None, {})
        shared = [a for a in answer.upstream().values() if not asked & a.upstream().keys()]
        return [artifact for artifact in [run.part, *shared] if artifact.stage != GIVEN]

    @contextmanager
    def answer(
        self, queries: object, supplied: Mapping[str, object] | None = None
    ) -> Iterator[tuple[Input, Part]]:
        """The method's answer to JSON `queries`, and the items that it speaks of."""
        with TemporaryDirectory(prefix="shotdex-") as temporary:
            store = Path(temporary)
            run, answer, asked = self._plan(store, queries, supplied or {})

            def locate(artifact: Artifact, batch: str) -> Path:
                stored = self.library.path(artifact, batch)
                return stored if stored.exists() else store / artifact.file(batch)

            for artifact in (run.part.upstream() | answer.upstream()).values():
                for batch in self.library.batches if artifact.stage.scope == "batch" else [""]:
                    if locate(artifact, batch).exists():
                        continue
                    if not asked & artifact.upstream().keys():
                        raise self._not_built()
                    run_step(artifact, self.library, locate, batch, usable_cores())
            yield Input(answer, locate), Part(Input(run.part, locate))

    def _plan(
        self, store: Path, queries: object, supplied: Mapping[str, object]
    ) -> tuple[Run, Artifact, set[str]]:
        """Also returns the folders of what the query brought."""
        keep = partial(given, store)
        videos = sorted(set().union(*self.library.batches.values()))
        everyone = members_of(self.library, {video: video for video in videos}, whole=False)
        members = keep([member._replace(id=f"shot{v}_1") for v, member in everyone.items()])
        # A method may name what it reads from a query's files, to be planned before they exist.
        names = {*getattr(self.method, "QUERY_SUPPLIES", ()), *supplied}
        extra = {name: keep(supplied.get(name)) for name in names}
        parts = {"test": members, "train": members}
        run = Run(self.parameters, "test", keep(queries), parts, extra, keep, library=self.library)
        return run, self.method.plan(run), {a.folder for a in [run.queries, *extra.values()]}

    def _not_built(self) -> UserError:
        words = ["shotdex", "index", "--method", self.name, "--library", str(self.library.folder)]
        return UserError(f"the library lacks what {self.name} needs: run `{shlex.join(words)}`")
