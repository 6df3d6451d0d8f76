"""Share out work that must be redone for single videos, such as reading their subtitles.

A *unit* is one piece of such work, keyed by everything that shapes its result. A *shard* is an
artifact that holds the results of some units. Shards that are built are kept for the units that
are still wanted, and the other units form new shards, so a change redoes its own unit alone.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from shotdex.errors import WILL_RETRY
from shotdex.library.batches import group_into_batches
from shotdex.library.identity import unchanged_path
from shotdex.library.library import Library
from shotdex.library.records import FileRecord
from shotdex.store.artifacts import Artifact, Stage
from shotdex.store.checksums import seal
from shotdex.store.database import reading
from shotdex.store.files import name_of
from shotdex.store.jobs import Job
from shotdex.text.passages import Passage, copy_units, creating_passages, read_units, store_unit

Result = tuple[list[Passage], str]


class Unit(NamedTuple):
    """`cost` is counted as batches count it. `work` is JSON for the job, and no part of `key`."""

    key: str
    video: str
    cost: float
    work: Any
    in_reach: Callable[[], bool]


class Shard(NamedTuple):
    """`units` gives the video of each of the artifact's units that is wanted."""

    artifact: Artifact
    units: dict[str, str]


def plan_shards(
    library: Library,
    blank: Artifact,
    units: Iterable[Unit],
    tables: Iterable[Artifact],
    make_new: bool = True,
) -> tuple[list[Shard], set[str]]:
    """Shards like `blank` that hold the units, and the videos with a unit that cannot be done now.

    Those videos keep the units that they had in earlier `tables` of passages, so that an absent
    drive takes no text away.
    """
    wanted, built = {unit.key: unit for unit in units}, list(built_shards(library, blank.stage))
    held: dict[Artifact, dict[str, str]] = defaultdict(dict)
    for shard, done in built:
        if without_units(shard).folder == without_units(blank).folder:
            held[shard] = {
                key: wanted.pop(key).video for key in done if done[key] and key in wanted
            }

    new = [wanted.pop(key) for key, unit in list(wanted.items()) if make_new and unit.in_reach()]
    waiting = {unit.video for unit in wanted.values()}
    planned = (keys for table in tables if waiting for keys in table.settings["units"].values())
    earlier = {key: video for keys in planned for key, video in keys.items() if video in waiting}
    for key in chain((unit.key for unit in new), *held.values()) if earlier else ():
        earlier.pop(key, None)
    for shard, done in built if earlier else ():
        held[shard] |= {key: earlier.pop(key) for key in done if key in earlier}

    shards = [Shard(shard, videos) for shard, videos in held.items() if videos]
    for members in group_into_batches(new, [unit.cost for unit in new]):
        artifact = unused_shard(library, blank, [[u.key, u.video, u.work] for u in members])
        shards.append(Shard(artifact, {unit.key: unit.video for unit in members}))
    return sorted(shards, key=lambda shard: shard.artifact.folder), waiting


def built_shards(library: Library, stage: Stage) -> Iterator[tuple[Artifact, dict[str, bool]]]:
    """Each with the units that it holds, and whether they are final or to be tried again."""
    for path in sorted((library.store / stage.name).glob(f"*/output{stage.suffix}")):
        done = {key: not problem.endswith(WILL_RETRY) for key, problem in read_units(path).items()}
        yield Artifact.load(library.store, name_of(path.parent)), done


def video_in_reach(library: Library, video: str) -> bool:
    return bool(
        unchanged_path(r for r in library.catalogue.files_of(video) if r.state == "present")
    )


def salvage_shard(passages: tuple[Artifact, Path] | None, output: Path) -> bool:
    """Rewrite a damaged shard from the table of passages, to serve until it can be redone."""
    for name, keys in passages[0].settings["units"].items() if passages else ():
        if passages and passages[0].inputs[name].folder == name_of(output.parent):
            with creating_passages(output) as shard:
                copy_units(shard, passages[1], keys)
                shard.execute("UPDATE units SET problem = ?", [f"its text was damaged{WILL_RETRY}"])
            seal(output)
            return True
    return False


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


@contextmanager
def unchanged(files: list[FileRecord]) -> Iterator[Path]:
    """A video's file, which has to hold the video from the start of the block to its end."""
    if not (path := unchanged_path(files)):
        raise OutOfReach
    yield path
    if unchanged_path(files) != path:
        raise OutOfReach


def read_results(shard: Path) -> dict[str, Result]:
    """By the key of each unit."""
    results = {key: (list[Passage](), problem) for key, problem in read_units(shard).items()}
    with reading(shard) as database:
        for *passage, key in database.execute("SELECT * FROM passages ORDER BY rowid"):
            results[key][0].append(Passage(*passage))
    return results


def build_shard(
    job: Job,
    units: list,
    do: Callable[[str, list[FileRecord], Any], Result],
    known: Mapping[str, Result] | None = None,
) -> None:
    """`do` takes a unit's video, its files and its work, and gives passages and any problem.

    It is not called for the units whose results are `known`.
    """
    files = {video: job.library.catalogue.files_of(video) for _, video, _ in units}

    def attempt(unit: list) -> Result | None:
        key, video, work = unit
        if known and key in known:
            return known[key]
        with suppress(OutOfReach):
            return do(video, files[video], work)
        return None

    with creating_passages(job.output) as database, ThreadPoolExecutor(job.threads) as pool:
        for number, result in enumerate(pool.map(attempt, units)):
            if result:
                store_unit(database, units[number][0], *result)
            job.report((number + 1) / len(units))
