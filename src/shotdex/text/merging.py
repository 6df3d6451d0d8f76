"""Rewrite built shards, without redoing their work: to join small ones, and to erase videos."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from shotdex.errors import WILL_RETRY
from shotdex.library import stages
from shotdex.library.artifacts import Artifact, Stage
from shotdex.library.library import Library
from shotdex.library.seals import seal
from shotdex.library.store import discard, discard_artifact, name_of, stored_artifacts
from shotdex.text.passages import copy_units, creating_passages, read_units
from shotdex.text.shards import unused_shard, without_units

# Of a stage's unit, given its key and its video.
IsKept = Callable[[Stage, str, str], bool]

_SHARD_STAGES = (stages.WRITTEN, stages.SPEECH)
_SMALL_BYTES, _MOST_SMALL = 2**21, 8


def merge_small_shards(library: Library) -> bool:
    """Whether there were so many that some were merged."""
    small, meanings, merged = defaultdict(list), _meanings_of_shards(library), False
    for shard in _declared(library, *_SHARD_STAGES):
        if (path := library.path(shard)).exists() and path.stat().st_size < _SMALL_BYTES:
            small[without_units(shard).folder].append(shard)
    for alike in small.values():
        groups, size = defaultdict(list), 0
        for shard in alike if len(alike) >= _MOST_SMALL else ():
            groups[size // (2 * _SMALL_BYTES)].append(shard)
            size += library.path(shard).stat().st_size
        for group in groups.values():
            if len(group) > 1:
                _rewrite(library, group, meanings)
                merged = True
    return merged


def shards_to_erase(library: Library, is_kept: IsKept) -> list[Artifact]:
    """Those, built or not, whose recipe names a unit that is not to be kept."""
    return [
        shard
        for shard in _declared(library, *_SHARD_STAGES)
        if not all(is_kept(shard.stage, key, video) for key, video, _ in shard.settings["units"])
    ]


def erase_from_shards(library: Library, shards: Iterable[Artifact], is_kept: IsKept) -> None:
    """Their recipes stay, since the index that queries read is made from them."""
    meanings = _meanings_of_shards(library)
    for shard in shards:
        if library.path(shard).exists():
            _rewrite(library, [shard], meanings, is_kept)


def salvage_shard(library: Library, output: Path) -> bool:
    """Rewrite a damaged shard from the table of passages, to serve until it can be redone."""
    if not (found := library.find_whole(stages.PASSAGES)):
        return False
    made, table = found
    for name, keys in made.settings["units"].items():
        if made.inputs[name].folder == name_of(output.parent):
            with creating_passages(output) as shard:
                copy_units(shard, table, keys)
                shard.execute(
                    "UPDATE units SET problem = ?", [f"stored text was damaged{WILL_RETRY}"]
                )
            seal(output)
            return True
    return False


SALVAGERS = {stage.name: salvage_shard for stage in _SHARD_STAGES}


def drop_merged_recipes(library: Library, used: Collection[str]) -> None:
    """Of shards and their vectors that have no output, unless their folders are `used`."""
    for artifact in _declared(library, stages.MEANINGS, *_SHARD_STAGES):
        if artifact.folder not in used and not library.path(artifact).exists():
            discard_artifact(library.store, artifact.folder)


def _rewrite(
    library: Library,
    shards: Sequence[Artifact],
    meanings: dict[str, list[Artifact]],
    is_kept: IsKept = lambda stage, key, video: True,
) -> None:
    """Replace the shards by one that holds their kept units, with its vectors."""
    units: dict[str, list] = {}
    homes: dict[str, Artifact] = {}
    for shard in shards:
        problems = read_units(library.path(shard))
        for key, video, work in shard.settings["units"]:
            is_final = not problems.get(key, "").endswith(WILL_RETRY)
            if (
                key in problems
                and is_kept(shard.stage, key, video)
                and (is_final or key not in units)
            ):
                units[key], homes[key] = [key, video, work], shard
    if units:
        _write(library, unused_shard(library, shards[0], list(units.values())), homes, meanings)
    for shard in shards:
        discard(map(library.path, (*meanings[shard.folder], shard)))


def _write(
    library: Library,
    merged: Artifact,
    homes: dict[str, Artifact],
    meanings: dict[str, list[Artifact]],
) -> None:
    """`homes` has the shard that each unit is copied from."""
    from shotdex.text.meanings import copy_meanings

    shards = dict.fromkeys(homes.values())
    merged.declare(library.store)
    with creating_passages(library.path(merged)) as database:
        for shard in shards:
            copy_units(database, library.path(shard), (k for k in homes if homes[k] is shard))
    seal(library.path(merged))

    files, models = defaultdict(list), {}
    for made in (made for shard in shards for made in meanings[shard.folder]):
        if library.path(made).exists():
            models[made.inputs["model"].folder] = made.inputs["model"]
            files[made.inputs["model"].folder].append(library.path(made))
    for name, model in models.items():
        made = Artifact(stages.MEANINGS, inputs={"shard": merged, "model": model})
        made.declare(library.store)
        copy_meanings(files[name], library.path(merged), library.path(made))
        seal(library.path(made))


def _meanings_of_shards(library: Library) -> dict[str, list[Artifact]]:
    found = defaultdict(list)
    for made in _declared(library, stages.MEANINGS):
        found[made.inputs["shard"].folder].append(made)
    return found


def _declared(library: Library, *of: Stage) -> list[Artifact]:
    return [artifact for artifact in stored_artifacts(library.store) if artifact.stage in of]
