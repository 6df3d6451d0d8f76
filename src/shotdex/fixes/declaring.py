"""`fix`, which declares a fix, and what its test is given."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from shotdex.library.library import Library
from shotdex.media.info import MediaInfo
from shotdex.store.artifacts import Stage


class OlderVideo(NamedTuple):
    """`earlier` is what was known of its file then, and `info` what is known now.

    `outputs` are the files that hold it, if the fix's stage goes by batch.
    """

    library: Library
    id: str
    path: Path
    earlier: MediaInfo
    info: MediaInfo
    outputs: list[Path]


Affects = Callable[[OlderVideo], bool]


class Fix(NamedTuple):
    revision: int
    stage: Stage
    affects: Affects


FIXES: list[Fix] = []


def fix(revision: int, stage: Stage) -> Callable[[Affects], Affects]:
    """The function says whether the stage's work on a video from before `revision` is wrong.

    It is called from several threads, and opens the video's file only through `isolated`.
    """

    def declare(affects: Affects) -> Affects:
        FIXES.append(Fix(revision, stage, affects))
        return affects

    return declare
