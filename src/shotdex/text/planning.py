"""Which text artifacts a library needs, given its settings, its sidecars and what is built."""

import json
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from shotdex.indexes import ANALYSIS_VERSION
from shotdex.inputs.vocabulary import read_vocabulary
from shotdex.library.batches import MAX_PIECE_SECONDS
from shotdex.library.library import Library
from shotdex.library.settings import LibrarySettings
from shotdex.media.info import MediaInfo
from shotdex.methods.given import given
from shotdex.models.exports import SENTENCES
from shotdex.models.stages import encoding, pinned
from shotdex.shots.stages import decoded
from shotdex.storage import digest, write_json
from shotdex.store.artifacts import Artifact
from shotdex.store.files import discard_artifact
from shotdex.text.compaction import drop_merged_recipes, merge_small_shards
from shotdex.text.passages import read_units
from shotdex.text.shards import Shard, Unit, plan_shards, video_in_reach
from shotdex.text.sidecars import Sidecars, known_sidecars
from shotdex.text.stages import (
    TEXT_PARTS,
    build_text_index,
    embed_passages,
    join_passages,
    read_screen_text,
    read_subtitles_and_titles,
    transcribe_speech,
)
from shotdex.text.subtitles import subtitle_units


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
    parts: Collection[str] = TEXT_PARTS,
    transcripts: Mapping[str, Artifact] | None = None,
) -> TextPlan:
    """Subtitles and titles are always read. A part not in `parts` adds what it has built before.

    `transcripts` stand in for speech: those of a collection, and the members that name its files.
    """
    sidecars, text, infos = known_sidecars(library), settings.text, library.catalogue.infos()
    reading = read_subtitles_and_titles(units=[], attempt=0)
    tables = list(library.planned(join_passages))
    units = subtitle_units(library, reading.stage, infos, sidecars)
    shards, waiting = plan_shards(library, reading, units, tables)
    if text.speech != "never" and not transcripts:
        always = text.speech == "always"
        listening = transcribe_speech(
            model=pinned(text.speech_model),
            units=[],
            attempt=0,
            language=text.language,
            always=always,
            **_vocabulary(library, text.vocabulary),
        )
        units = _speech_units(library, infos, {} if always else sidecars)
        heard, unheard = plan_shards(library, listening, units, tables, make_new="speech" in parts)
        shards += heard
        waiting |= unheard if "speech" in parts else set()

    inputs = {f"shard{n}": shard.artifact for n, shard in enumerate(shards)}
    inputs |= transcripts or {}
    screened = []
    if text.screen_text:
        screen = read_screen_text(decoded=decoded(settings))
        built = [library.path(screen, b) for b in library.batches]
        if "screen-text" in parts or all(path.exists() for path in built):
            inputs["screen"] = screen
        else:
            screened = [p.relative_to(library.store).as_posix() for p in built if p.exists()]
    live = {f"shard{n}": shard.units for n, shard in enumerate(shards)}
    passages = join_passages(units=live, screened=screened, **inputs)
    index = _index(passages, shards, pinned(text.sentence_model))
    return TextPlan(passages, index, waiting)


def use_text(
    library: Library, settings: LibrarySettings, parts: Collection[str] = TEXT_PARTS
) -> TextPlan:
    """Have queries read the text, once it is built. Sidecars have been scanned."""
    plan = plan_text(library, settings, parts)
    # Merging names a new table and index, so it waits until those have to be made anyway.
    is_settled = library.is_draft or library.path(plan.passages).exists()
    if not is_settled and merge_small_shards(library):
        plan = plan_text(library, settings, parts)
    library.use(plan.passages)
    library.use(plan.search_index)
    return plan


def text_problems(library: Library) -> list[str]:
    """Why some subtitles, speech or descriptions are not in the library."""
    found = library.find(join_passages)
    return list(dict.fromkeys(filter(None, read_units(found[1]).values()))) if found else []


def drop_replaced(library: Library) -> None:
    """Each change to a sidecar names a new table and index; free the space of the old ones."""
    artifacts = [
        found[0] for found in map(library.find, (join_passages, build_text_index)) if found
    ]
    replaced = [folder for artifact in artifacts for folder in library.replaced_by(artifact)]
    for folder in replaced:
        discard_artifact(library.store, folder)
    if replaced:
        drop_merged_recipes(library, library.used_folders())


def _index(passages: Artifact, shards: list[Shard], model: Artifact) -> Artifact:
    shaping = encoding(SENTENCES, model.settings["name"])
    embeddings = {
        f"meanings{n}": embed_passages(shard=shard.artifact, model=model, **shaping)
        for n, shard in enumerate(shards)
    }
    return build_text_index(
        passages=passages, model=model, analysis=ANALYSIS_VERSION, **shaping, **embeddings
    )


def _vocabulary(library: Library, file: str | None) -> dict[str, Artifact]:
    """The list as an input, if there is one. A copy serves while its drive is unplugged."""
    if not file:
        return {}
    copy = library.folder / "vocabularies" / f"{digest(file)}.json"
    if copy.exists() and not Path(file).exists():
        return {"vocabulary": given(json.loads(copy.read_text()))}
    terms = read_vocabulary(Path(file))
    if not library.is_draft:
        write_json(copy, terms)
    return {"vocabulary": given(terms)}


def _speech_units(
    library: Library, infos: Mapping[str, MediaInfo], sidecars: Mapping[str, Sidecars]
) -> Iterator[Unit]:
    redone = library.catalogue.redone(transcribe_speech.name)
    for batch, videos in library.batches.items():
        for video, start, _, seconds in library.catalogue.pieces(batch):
            files = sidecars[video].files if video in sidecars else ()
            subtitled = any(file.stands_for_speech for file in files)
            if video in videos and infos[video].has_sound and not subtitled:
                # An audio file is one piece, however long.
                count = max(1, round(seconds / MAX_PIECE_SECONDS))
                edges = [start + seconds * step / count for step in range(count + 1)]
                in_reach = partial(video_in_reach, library, video)
                revision = [redone[video]] if video in redone else []
                for span in map(list, pairwise(edges)):
                    key = digest(video, span, *revision)
                    yield Unit(key, video, 1 + seconds / count / 2, span, in_reach)
