"""Which text artifacts a library needs, given its settings, its sidecars and what is built."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from shotdex.features.remembered import forget_vectors
from shotdex.library import recipes, stages
from shotdex.library.artifacts import RECIPE, Artifact
from shotdex.library.batches import MAX_PIECE_SECONDS
from shotdex.library.library import Library
from shotdex.library.settings import LibrarySettings
from shotdex.library.store import discard_artifact, stored_artifacts
from shotdex.media.info import MediaInfo
from shotdex.storage import digest
from shotdex.text.merging import drop_merged_recipes, erase_from_shards, merge_small_shards
from shotdex.text.passages import read_units
from shotdex.text.shards import Shard, Unit, plan_shards
from shotdex.text.sidecars import (
    Beside,
    forget_sidecars,
    known_sidecars,
    scan_sidecars,
    sidecar_warnings,
)

_NOTHING_BESIDE = Beside([], [])
_READING_COST = 0.05


class TextPlan(NamedTuple):
    """The library's table of passages, and the index in which search finds them."""

    passages: Artifact
    search_index: Artifact


def plan_text(
    library: Library,
    settings: LibrarySettings,
    parts: Collection[str] = recipes.TEXT_PARTS,
    transcripts: Mapping[str, Artifact] | None = None,
) -> TextPlan:
    """Subtitles and titles are always read. A part not in `parts` adds what it has built before.

    `transcripts` stand in for speech: those of a collection, and the members that name its files.
    """
    beside, text, infos = known_sidecars(library), settings.text, library.catalogue.infos()
    shards = plan_shards(library, Artifact(stages.WRITTEN), _written_units(library, infos, beside))
    if text.speech != "never" and not transcripts:
        always = text.speech == "always"
        listening = Artifact(
            stages.SPEECH,
            {"language": text.language, "always": always},
            {"model": recipes.text_model(text.speech_model)},
        )
        units = _speech_units(library, infos, {} if always else beside)
        shards += plan_shards(library, listening, units, make_new="speech" in parts)

    inputs = {f"shard{n}": shard.artifact for n, shard in enumerate(shards)}
    inputs |= transcripts or {}
    screened = []
    if text.screen_text:
        screen = Artifact(stages.SCREEN_TEXT, inputs={"decoded": recipes.decoded(settings)})
        built = [library.path(screen, b) for b in library.batches]
        if "screen-text" in parts or all(path.exists() for path in built):
            inputs["screen"] = screen
        else:
            screened = [p.relative_to(library.store).as_posix() for p in built if p.exists()]
    live = {f"shard{n}": shard.units for n, shard in enumerate(shards)}
    passages = Artifact(stages.PASSAGES, {"units": live, "screened": screened}, inputs)
    return TextPlan(passages, _index(passages, shards, recipes.text_model(text.sentence_model)))


def use_text(
    library: Library, settings: LibrarySettings, parts: Iterable[str] | None = None
) -> list[Artifact]:
    """Like `use_parts`, for the text parts of a library that has just been scanned."""
    wanted = set(recipes.TEXT_PARTS).intersection(recipes.TEXT_PARTS if parts is None else parts)
    if not wanted:
        return []
    scan_sidecars(library, settings.text.catalogue)
    artifacts = list(plan_text(library, settings, wanted))
    # Merging names a new table and index, so it waits until those have to be made anyway.
    if not library.path(artifacts[0]).exists() and merge_small_shards(library):
        artifacts = list(plan_text(library, settings, wanted))
    for artifact in artifacts:
        library.use(artifact)
    return artifacts


def erase_dead_text(library: Library) -> None:
    """Leave no text or sentence vector of a video that is not live. The caller holds the lock.

    What was made from such text goes too, so `use_text` and a build must follow.
    """
    live = library.catalogue.live_videos()
    forget_sidecars(library, live)
    stale, state = erase_from_shards(library, live), library.catalogue.state()
    for stage in (stages.PASSAGES, stages.TEXT):
        for path in (library.store / stage.name).glob("*/*"):
            if path.name != RECIPE and not path.name.lstrip(".").startswith(state):
                stale.add(f"{stage.name}/{path.parent.name}")
    if stale:
        forget_vectors()
    made = [a for a in stored_artifacts(library.store) if not stale.isdisjoint(a.upstream())]
    # Inputs last: without them, what an interruption leaves could not be traced.
    for artifact in sorted(made, key=lambda artifact: -len(artifact.upstream())):
        discard_artifact(library.store, artifact.folder)


def text_problems(library: Library) -> list[str]:
    """Why some subtitles, descriptions or catalogue rows are not in the library."""
    found = library.find(stages.PASSAGES)
    of_units = filter(None, read_units(found[1]).values()) if found else ()
    return [*sidecar_warnings(library), *dict.fromkeys(of_units)]


def drop_replaced(library: Library) -> None:
    """Each change to a sidecar names a new table and index; free the space of the old ones."""
    artifacts = [found[0] for found in map(library.find, (stages.PASSAGES, stages.TEXT)) if found]
    replaced = [folder for artifact in artifacts for folder in library.replaced_by(artifact)]
    for folder in replaced:
        discard_artifact(library.store, folder)
    if replaced:
        drop_merged_recipes(library, library.used_folders())


def _index(passages: Artifact, shards: list[Shard], model: Artifact) -> Artifact:
    meanings = {
        f"meanings{n}": Artifact(stages.MEANINGS, inputs={"shard": shard.artifact, "model": model})
        for n, shard in enumerate(shards)
    }
    return Artifact(stages.TEXT, inputs={"passages": passages, "model": model, **meanings})


def _written_units(
    library: Library, infos: Mapping[str, MediaInfo], beside: Mapping[str, Beside]
) -> Iterator[Unit]:
    for video in sorted(set().union(*library.batches.values())):
        files, rows = beside.get(video, _NOTHING_BESIDE)
        if rows or infos[video].kind != "still":
            contents = sorted((file.kind, file.track, file.content) for file in files)
            cost = 1 + infos[video].duration * _READING_COST
            yield Unit(digest(video, contents, rows), video, cost, [files, rows])


def _speech_units(
    library: Library, infos: Mapping[str, MediaInfo], beside: Mapping[str, Beside]
) -> Iterator[Unit]:
    for batch, videos in library.batches.items():
        for video, start, _, seconds in library.catalogue.pieces(batch):
            subtitled = any(f.stands_for_speech for f in beside.get(video, _NOTHING_BESIDE).files)
            if video in videos and infos[video].has_sound and not subtitled:
                # An audio file is one piece, however long.
                count = max(1, round(seconds / MAX_PIECE_SECONDS))
                edges = [start + seconds * step / count for step in range(count + 1)]
                for span in map(list, pairwise(edges)):
                    yield Unit(digest(video, span), video, 1 + seconds / count / 2, span)
