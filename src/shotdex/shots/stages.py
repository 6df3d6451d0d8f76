"""The stages that every library has: one pass over its frames, and the table of its shots."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from shotdex.library.library import Library
from shotdex.methods.steps import step
from shotdex.shots.salvage import LastKnown, salvage_batch
from shotdex.shots.table import join_shots
from shotdex.store.artifacts import Artifact
from shotdex.store.compaction import merge_tables
from shotdex.store.jobs import Input, Job

if TYPE_CHECKING:
    from shotdex.library.settings import LibrarySettings


def decoded(settings: "LibrarySettings") -> Artifact:
    return detect_shots_and_keyframes(**settings.keyframes.model_dump())


def shot_table(settings: "LibrarySettings") -> Artifact:
    return join_shot_table(decoded=decoded(settings))


def _salvage(library: Library, output: Path) -> bool:
    return salvage_batch(library, library.find_whole(join_shot_table), output)


@step(
    ".sqlite",
    "batch",
    1,
    "decoded",
    weight=1,
    merge=merge_tables,
    salvage=_salvage,
    reads_videos=True,
)
def detect_shots_and_keyframes(job: Job, size: int, min_gap: float, max_gap: float) -> None:
    from shotdex.shots.batch import decode_batch
    from shotdex.shots.tasks import KeyframeSettings

    last_known = cache(lambda: LastKnown(job.library, job.library.find_whole(join_shot_table)))
    decode_batch(job, KeyframeSettings(size, min_gap, max_gap), last_known)


@step(".sqlite", "library", 1, "shots", only=("shots",), plan=shot_table)
def join_shot_table(job: Job, decoded: Input) -> None:
    join_shots(job, list(job.each_batch(decoded)))
