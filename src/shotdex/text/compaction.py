"""Rewrite built shards, without redoing their work: to join small ones, and to erase videos."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from shotdex.errors import WILL_RETRY
from shotdex.library.library import Library
from shotdex.store.artifacts import Artifact, Stage
from shotdex.store.checksums import seal
from shotdex.store.files import discard, discard_artifact, stored_artifacts
from shotdex.text.passages import copy_units, creating_passages, read_units
from shotdex.text.shards import unused_shard, without_units
from shotdex.text.stages import embed_passages, read_subtitles_and_titles, transcribe_speech

# Of a stage's unit, given its key and its video.
IsKept = Callable[[Stage, str, str], bool]

SHARD_STAGES = (read_subtitles_and_titles, transcribe_speech)
_SMALL_BYTES, _MOST_SMALL = 2**21, 8


def merge_small_shards(library: Library) -> bool:
    """Whether there were so many that some were merged."""
    small, embeddings, merged = defaultdict(list), embeddings_of_shards(library), False
    for shard in _declared(library, *SHARD_STAGES):
        if (path := library.path(shard)).exists() and path.stat().st_size < _SMALL_BYTES:
            small[without_units(shard).folder].append(shard)
    for alike in small.values():
        groups, size = defaultdict(list), 0
        for shard in alike if len(alike) >= _MOST_SMALL else ():
            groups[size // (2 * _SMALL_BYTES)].append(shard)
            size += library.path(shard).stat().st_size
        for group in groups.values():
            if len(group) > 1:
                rewrite_shards(library, group, embeddings)
                merged = True
    return merged


def drop_merged_recipes(library: Library, used: Collection[str]) -> None:
    """Of shards and their vectors that have no output, unless their folders are `used`."""
    for artifact in _declared(library, embed_passages, *SHARD_STAGES):
        if artifact.folder not in used and not library.path(artifact).exists():
            discard_artifact(library.store, artifact.folder)


def rewrite_shards(
    library: Library,
    shards: Sequence[Artifact],
    embeddings: dict[str, list[Artifact]],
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
        _write(library, unused_shard(library, shards[0], list(units.values())), homes, embeddings)
    for shard in shards:
        discard(map(library.path, (*embeddings[shard.folder], shard)))


def _write(
    library: Library,
    merged: Artifact,
    homes: dict[str, Artifact],
    embeddings: dict[str, list[Artifact]],
) -> None:
    """`homes` has the shard that each unit is copied from."""
    from shotdex.text.embeddings import copy_embeddings

    shards = dict.fromkeys(homes.values())
    library.declare(merged)
    with creating_passages(library.path(merged)) as database:
        for shard in shards:
            copy_units(database, library.path(shard), (k for k in homes if homes[k] is shard))
    seal(library.path(merged))

    files = defaultdict(list)
    for made in (made for shard in shards for made in embeddings[shard.folder]):
        if library.path(made).exists():
            library.declare(new := replace(made, inputs={**made.inputs, "shard": merged}))
            files[library.path(new)].append(library.path(made))
    for output, sources in files.items():
        copy_embeddings(sources, library.path(merged), output)
        seal(output)


def embeddings_of_shards(library: Library) -> dict[str, list[Artifact]]:
    found = defaultdict(list)
    for made in _declared(library, embed_passages):
        found[made.inputs["shard"].folder].append(made)
    return found


def _declared(library: Library, *of: Stage) -> list[Artifact]:
    return [artifact for artifact in stored_artifacts(library.store) if artifact.is_of(*of)]
