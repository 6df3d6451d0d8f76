"""Share out work that must be redone for single videos, such as reading their subtitles.

A *unit* is one piece of such work, keyed by everything that shapes its result. A *shard* is an
artifact that holds the results of some units. Shards that are built are kept for the units that
are still wanted, and the other units form new shards, so a change redoes its own unit alone.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from shotdex.library.artifacts import Artifact
from shotdex.library.batches import group_into_batches
from shotdex.library.identity import unchanged_path
from shotdex.library.job import Job
from shotdex.library.library import Library
from shotdex.text.passages import Passage, creating_passages, read_units, store_unit

Result = tuple[list[Passage], str]


class Unit(NamedTuple):
    """`cost` is counted as batches count it. `work` is JSON for the job, and no part of `key`."""

    key: str
    video: str
    cost: float
    work: Any


class Shard(NamedTuple):
    """`units` gives the video of each of the artifact's units that is wanted."""

    artifact: Artifact
    units: dict[str, str]


def plan_shards(
    library: Library, blank: Artifact, units: Iterable[Unit], make_new: bool = True
) -> list[Shard]:
    """Shards like `blank` that hold the units. A missing video's can only be those built before."""
    wanted, shards = {unit.key: unit for unit in units}, []
    for path in sorted((library.store / blank.stage.name).glob(f"*/output{blank.stage.suffix}")):
        built = Artifact.load(library.store, f"{blank.stage.name}/{path.parent.name}")
        if without_units(built).folder == without_units(blank).folder:
            held = {key: wanted.pop(key).video for key in read_units(path) if key in wanted}
            shards += [Shard(built, held)] if held else []

    present = library.catalogue.present_videos() if wanted and make_new else set()
    new = [unit for unit in wanted.values() if unit.video in present]
    for members in group_into_batches(new, [unit.cost for unit in new]):
        artifact = unused_shard(library, blank, [[u.key, u.video, u.work] for u in members])
        shards.append(Shard(artifact, {unit.key: unit.video for unit in members}))
    return sorted(shards, key=lambda shard: shard.artifact.folder)


def unused_shard(library: Library, like: Artifact, units: list[list]) -> Artifact:
    """A shard for [key, video, work] lists that is not built yet."""
    # One that is built, and yet lacks these units, could not reach their files.
    attempts = (_with_units(like, units, attempt) for attempt in count())
    return next(artifact for artifact in attempts if not library.path(artifact).exists())


def without_units(shard: Artifact) -> Artifact:
    """The same for all shards that do the same work."""
    return _with_units(shard, [], 0)


def _with_units(artifact: Artifact, units: list[list], attempt: int) -> Artifact:
    settings = {**artifact.settings, "units": units, "attempt": attempt}
    return Artifact(artifact.stage, settings, artifact.inputs)


class OutOfReach(Exception):
    """A unit's file has gone or changed since the scan. The next run tries again."""


def build_shard(job: Job, do: Callable[[str, Path, Any], Result]) -> None:
    """`do` takes a unit's video, its path and its work, and gives passages and any problem."""
    units = job.settings["units"]
    files = {video: job.library.catalogue.files_of(video) for _, video, _ in units}

    def attempt(unit: list) -> Result | None:
        _, video, work = unit
        with suppress(OutOfReach):
            if path := unchanged_path(files[video]):
                result = do(video, path, work)
                return result if unchanged_path(files[video]) == path else None
        return None

    with creating_passages(job.output) as database, ThreadPoolExecutor(job.threads) as pool:
        for number, result in enumerate(pool.map(attempt, units)):
            if result:
                store_unit(database, units[number][0], *result)
            job.report((number + 1) / len(units))
