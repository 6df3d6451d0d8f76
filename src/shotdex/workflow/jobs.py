"""What rules need to know about a job: its artifact, its inputs, and how much footage it reads.

Everything here is asked once for each of thousands of jobs, so nothing is read twice.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from shotdex.library.batches import work
from shotdex.library.library import Library
from shotdex.store.artifacts import Artifact

# A file costs as much as this many seconds of video, even if it is a still.
_SECONDS_PER_FILE = 3.0

# By the path of their store. The planner adds its own, which in a dry run are only in memory.
LIBRARIES: dict[str, Library] = {}


class JobName(NamedTuple):
    """A job's wildcards. Its output is `<store>/<stage>/<digest>/<key><suffix>`."""

    store: str
    stage: str
    digest: str
    key: str

    @classmethod
    def of(cls, wildcards: Mapping[str, str]) -> "JobName":
        return cls(*(wildcards[name] for name in cls._fields))

    @property
    def library(self) -> Library:
        if self.store not in LIBRARIES:
            LIBRARIES[self.store] = Library(Path(self.store).parent)
        return LIBRARIES[self.store]

    @property
    def artifact(self) -> Artifact:
        return _artifact(self.library, f"{self.stage}/{self.digest}")

    @property
    def batch(self) -> str:
        return self.key if self.artifact.stage.scope == "batch" else ""

    def files_of(self, source: Artifact) -> list[str]:
        """Those of an input that the job reads."""
        library, scope = self.library, source.stage.scope
        batches = library.batches if scope == "batch" and not self.batch else [self.batch]
        state = library.state if scope == "library" else ""
        return [f"{self.store}/{source.file(batch, state)}" for batch in batches]


@cache
def hours(job: JobName) -> float:
    """Of the job's batch, of its shard of text, or else of the whole library."""
    if seconds := job.artifact.stage.seconds:
        return seconds(job.library, job.artifact) / 3600
    by_batch = _batch_hours(job.library)
    return by_batch[job.batch] if job.batch else sum(by_batch.values())


@cache
def decoding_load(job: JobName) -> tuple[float, float]:
    """A batch's work in hours of small video, and the megapixels of its largest picture."""
    catalogue = job.library.catalogue
    pieces = [(piece, catalogue.info(piece.video)) for piece in catalogue.pieces(job.batch)]
    largest = max((info.width * info.height for _, info in pieces), default=0)
    return sum(work(*pair) for pair in pieces) / 3600, largest / 1e6


@cache
def batches_to_do(library: Library, artifact: Artifact) -> int:
    return sum(not library.path(artifact, batch).exists() for batch in library.batches)


@cache
def _batch_hours(library: Library) -> dict[str, float]:
    return {
        batch: (seconds + _SECONDS_PER_FILE * len(library.batches[batch])) / 3600
        for batch, seconds in library.catalogue.batch_seconds().items()
    }


_artifact = cache(Library.artifact)
