"""Rewrite built shards, without redoing their work: to join small ones, and to erase videos."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from shotdex.library import stages
from shotdex.library.artifacts import Artifact, Stage
from shotdex.library.library import Library
from shotdex.library.seals import seal
from shotdex.library.store import discard, discard_artifact, stored_artifacts
from shotdex.text.passages import copy_units, creating_passages, read_units
from shotdex.text.shards import unused_shard, without_units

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
                # Their recipes stay, since the index that queries read is made from them.
                for shard in group:
                    discard(map(library.path, (*meanings[shard.folder], shard)))
                merged = True
    return merged


def erase_from_shards(library: Library, live: Collection[str]) -> set[str]:
    """Copy what is live out of the shards that name other videos, and give their folders."""
    meanings, replaced = _meanings_of_shards(library), set()
    for shard in _declared(library, *_SHARD_STAGES):
        if any(video not in live for _, video, _ in shard.settings["units"]):
            if library.path(shard).exists():
                _rewrite(library, [shard], meanings, live)
            replaced.add(shard.folder)
    return replaced


def drop_merged_recipes(library: Library, used: Collection[str]) -> None:
    """Of shards and their vectors that have no output, unless their folders are `used`."""
    for artifact in _declared(library, stages.MEANINGS, *_SHARD_STAGES):
        if artifact.folder not in used and not library.path(artifact).exists():
            discard_artifact(library.store, artifact.folder)


def _rewrite(
    library: Library,
    shards: Sequence[Artifact],
    meanings: dict[str, list[Artifact]],
    only: Collection[str] | None = None,
) -> None:
    """One new shard of the units that these hold, of `only` some videos, with its vectors."""
    from shotdex.text.meanings import copy_meanings

    units: dict[str, list] = {}
    taken = []
    for shard in shards:
        done = read_units(library.path(shard))
        own = {
            key: [key, video, work]
            for key, video, work in shard.settings["units"]
            if key in done and key not in units and (only is None or video in only)
        }
        units |= own
        taken.append(list(own))
    if not units:
        return
    merged = unused_shard(library, shards[0], list(units.values()))
    merged.declare(library.store)
    with creating_passages(library.path(merged)) as database:
        for shard, keys in zip(shards, taken, strict=True):
            copy_units(database, library.path(shard), keys)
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
