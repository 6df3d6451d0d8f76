"""What rules need to know about a job: its inputs, its command, and its share of the machine."""

import shlex
import sys
from functools import cache
from pathlib import Path

import psutil

from shotdex.library.artifacts import Artifact
from shotdex.library.library import Library
from shotdex.location import workflow_folder
from shotdex.machine import usable_cores


def input_files(store: str, folder: str, batch: str = "") -> list[str]:
    """The files that the artifact in `folder` is made from, as its recipe lists them."""
    files = []
    for source in _artifact(store, folder).inputs.values():
        if source.stage.scope == "batch":
            files += [source.file(each) for each in ([batch] if batch else _library(store).batches)]
        else:
            files.append(source.file(state=_library(store).state))
    return [f"{store}/{file}" for file in files]


def script_command(script: str, python: str = sys.executable) -> str:
    return shlex.join([python, str(workflow_folder() / "scripts" / f"{script}.py")])


def decode_threads(store: str, folder: str, cores: int) -> int:
    """One each is the most efficient, unless that would leave cores idle."""
    return max(1, min(cores // max(_batches_to_do(store, folder), 1), 8))


def local_memory_mb() -> int:
    """What jobs may take together, so that asking for many cores is safe on a laptop."""
    return max(int(psutil.virtual_memory().total * 0.7 / 2**20), 4000)


def local_cores(asked: int) -> int:
    return min(asked, usable_cores())


@cache
def _batches_to_do(store: str, folder: str) -> int:
    library, artifact = _library(store), _artifact(store, folder)
    return sum(not library.path(artifact, batch).exists() for batch in library.batches)


@cache
def _library(store: str) -> Library:
    return Library(Path(store).parent)


def _artifact(store: str, folder: str) -> Artifact:
    return Artifact.load(Path(store), folder)
