"""Which text artifacts a library needs, given its settings, its sidecars and what is built."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from shotdex.library import recipes, stages
from shotdex.library.artifacts import Artifact
from shotdex.library.batches import MAX_PIECE_SECONDS
from shotdex.library.library import Library
from shotdex.library.settings import LibrarySettings
from shotdex.library.store import discard_artifact
from shotdex.media.info import MediaInfo
from shotdex.storage import digest
from shotdex.text.merging import drop_merged_recipes, merge_small_shards
from shotdex.text.passages import read_units
from shotdex.text.shards import Shard, Unit, plan_shards, video_in_reach
from shotdex.text.sidecars import Sidecars, known_sidecars
from shotdex.text.written import written_units


class TextPlan(NamedTuple):
    """The library's table of passages, and the index in which search finds them.

    Some of the text of the `waiting` videos is in files that are out of reach.
    """

    passages: Artifact
    search_index: Artifact
    waiting: set[str]


def plan_text(
    library: Library,
    settings: LibrarySettings,
    parts: Collection[str] = recipes.TEXT_PARTS,
    transcripts: Mapping[str, Artifact] | None = None,
) -> TextPlan:
    """Subtitles and titles are always read. A part not in `parts` adds what it has built before.

    `transcripts` stand in for speech: those of a collection, and the members that name its files.
    """
    sidecars, text, infos = known_sidecars(library), settings.text, library.catalogue.infos()
    units = written_units(library, infos, sidecars)
    shards, waiting = plan_shards(library, Artifact(stages.WRITTEN), units)
    if text.speech != "never" and not transcripts:
        always = text.speech == "always"
        listening = Artifact(
            stages.SPEECH,
            {"language": text.language, "always": always},
            {"model": recipes.text_model(text.speech_model)},
        )
        units = _speech_units(library, infos, {} if always else sidecars)
        heard, unheard = plan_shards(library, listening, units, make_new="speech" in parts)
        shards += heard
        waiting |= unheard if "speech" in parts else set()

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
    index = _index(passages, shards, recipes.text_model(text.sentence_model))
    return TextPlan(passages, index, waiting)


def use_text(
    library: Library, settings: LibrarySettings, parts: Collection[str] = recipes.TEXT_PARTS
) -> TextPlan:
    """Like `use_parts`, for the text of a library whose sidecars have been scanned."""
    plan = plan_text(library, settings, parts)
    # Merging names a new table and index, so it waits until those have to be made anyway.
    if not library.path(plan.passages).exists() and merge_small_shards(library):
        plan = plan_text(library, settings, parts)
    library.use(plan.passages)
    library.use(plan.search_index)
    return plan


def text_problems(library: Library) -> list[str]:
    """Why some subtitles, speech or descriptions are not in the library."""
    found = library.find(stages.PASSAGES)
    return list(dict.fromkeys(filter(None, read_units(found[1]).values()))) if found else []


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


def _speech_units(
    library: Library, infos: Mapping[str, MediaInfo], sidecars: Mapping[str, Sidecars]
) -> Iterator[Unit]:
    for batch, videos in library.batches.items():
        for video, start, _, seconds in library.catalogue.pieces(batch):
            subtitled = video in sidecars and any(
                f.stands_for_speech for f in sidecars[video].files
            )
            if video in videos and infos[video].has_sound and not subtitled:
                # An audio file is one piece, however long.
                count = max(1, round(seconds / MAX_PIECE_SECONDS))
                edges = [start + seconds * step / count for step in range(count + 1)]
                in_reach = partial(video_in_reach, library, video)
                for span in map(list, pairwise(edges)):
                    yield Unit(digest(video, span), video, 1 + seconds / count / 2, span, in_reach)
