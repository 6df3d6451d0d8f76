"""What rules need to know about a job: its artifact, its inputs, and how much footage it reads.

Everything here is asked once for each of thousands of jobs, so nothing is read twice.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from shotdex.library.artifacts import Artifact
from shotdex.library.batches import work
from shotdex.library.library import Library
from shotdex.library.stages import SPEECH

# A file costs as much as this many seconds of video, even if it is a still.
_SECONDS_PER_FILE = 3.0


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
    def artifact(self) -> Artifact:
        return _artifact(self.store, f"{self.stage}/{self.digest}")

    @property
    def batch(self) -> str:
        return self.key if self.artifact.stage.scope == "batch" else ""


def input_files(job: JobName) -> list[str]:
    """The files that the job's artifact is made from, as its recipe lists them."""
    library = _library(job.store)
    files: list[str] = []
    for source in job.artifact.inputs.values():
        if source.stage.scope == "batch":
            files += map(source.file, [job.batch] if job.batch else library.batches)
        else:
            files.append(
                source.file(state=library.state if source.stage.scope == "library" else "")
            )
    return [f"{job.store}/{file}" for file in files]


@cache
def hours(job: JobName) -> float:
    """Of the job's batch, of its shard of text, or else of the whole library."""
    if job.batch:
        return _batch_hours(job.store)[job.batch]
    shard = job.artifact.inputs.get("shard", job.artifact)
    if shard.stage == SPEECH:
        return sum(end - start for *_, (start, end) in shard.settings["units"]) / 3600
    if shard.stage.scope == "single" and "units" in shard.settings:
        infos = map(_library(job.store).catalogue.info, {v for _, v, _ in shard.settings["units"]})
        return sum(info.duration + _SECONDS_PER_FILE for info in infos) / 3600
    return sum(_batch_hours(job.store).values())


@cache
def decoding_load(job: JobName) -> tuple[float, float]:
    """A batch's work in hours of small video, and the megapixels of its largest picture."""
    catalogue = _library(job.store).catalogue
    pieces = [(piece, catalogue.info(piece.video)) for piece in catalogue.pieces(job.batch)]
    largest = max((info.width * info.height for _, info in pieces), default=0)
    return sum(work(*pair) for pair in pieces) / 3600, largest / 1e6


def batches_to_do(job: JobName) -> int:
    """For how many batches the job's artifact is yet to be built."""
    return _batches_to_do(job.store, job.artifact)


@cache
def _batches_to_do(store: str, artifact: Artifact) -> int:
    library = _library(store)
    return sum(not library.path(artifact, batch).exists() for batch in library.batches)


@cache
def _batch_hours(store: str) -> dict[str, float]:
    library = _library(store)
    return {
        batch: (seconds + _SECONDS_PER_FILE * len(library.batches[batch])) / 3600
        for batch, seconds in library.catalogue.batch_seconds().items()
    }


@cache
def _library(store: str) -> Library:
    return Library(Path(store).parent)


@cache
def _artifact(store: str, folder: str) -> Artifact:
    return Artifact.load(Path(store), folder)
