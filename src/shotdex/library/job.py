"""What a rule's script works with: its output, settings and inputs."""

import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from shotdex.errors import MediaError, TransientError, UserError
from shotdex.library.artifacts import Artifact
from shotdex.library.identity import unchanged_path
from shotdex.library.library import Library
from shotdex.library.records import FileRecord
from shotdex.library.seals import seal, seal_of

PROGRESS_PREFIX = "progress "


class Job:
    """The output's path says it all: `<library>/artifacts/<stage>/<digest>/<key><suffix>`."""

    def __init__(self, output: Path, threads: int) -> None:
        self.output, self.threads = output.absolute(), threads
        self.library = Library(self.output.parents[3])
        self.library.catalogue.database.execute("PRAGMA query_only = ON")  # the scan alone writes
        self.artifact = Artifact.load(self.library.store, "/".join(self.output.parts[-3:-1]))
        self.settings = self.artifact.settings
        key = self.output.name.removesuffix(self.artifact.stage.suffix)
        self.batch = key if self.artifact.stage.scope == "batch" else ""
        # Videos that the output has to do without, for now. They get a new batch once in reach.
        self.unreached: set[str] = set()
        self._reported_at = 0.0

    def input(self, name: str, batch: str = "") -> Path:
        """An input's file; if it has one for each batch, that of `batch` or of this job's own."""
        return self.library.path(self.artifact.inputs[name], batch or self.batch)

    def batch_inputs(self, name: str) -> Iterator[tuple[Path, set[str]]]:
        """An input's file for every batch, with the videos in it that are live."""
        for batch, videos in self.library.batches.items():
            yield self.input(name, batch), videos

    @contextmanager
    def reopening(self, records: list[FileRecord]) -> Iterator[Path | None]:
        """A video's file, if it is in reach. What cannot be read of it is done without."""
        path = unchanged_path(records)
        try:
            yield path
        except TransientError:
            path = None
        except MediaError:  # `status` reports a bad file from the decoding stage
            pass
        if not path or unchanged_path(records) != path:
            self.unreached.update(record.video for record in records if record.video)

    def report(self, fraction_done: float) -> None:
        """Write progress to the log, where `shotdex index` reads it."""
        if time.monotonic() - self._reported_at > 0.5:
            self._reported_at = time.monotonic()
            print(f"{PROGRESS_PREFIX}{fraction_done:.3f}", flush=True)


def run_job(build: Callable[[Job], None]) -> None:
    """Run `build` for the output and thread count on the command line."""
    try:
        job = Job(Path(sys.argv[1]), int(sys.argv[2]))
        seal_of(job.output).unlink(missing_ok=True)
        build(job)
        seal(job.output, job.unreached)
    except (UserError, OSError, sqlite3.OperationalError) as error:
        sys.exit(str(error))
