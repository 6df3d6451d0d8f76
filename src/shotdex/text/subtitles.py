"""The job that reads subtitles, titles and descriptions: inside a file, and beside it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from shotdex.errors import MediaError, UserError, as_problem
from shotdex.inputs.dialogue import without_repeated_readings
from shotdex.inputs.text import Warn, with_warnings
from shotdex.inputs.transcripts import Cue, cues_within
from shotdex.library.identity import holds
from shotdex.library.library import Library
from shotdex.library.records import FileRecord
from shotdex.media.info import MediaInfo
from shotdex.media.metadata import Metadata, container_metadata, read_info_json, read_meta_xml
from shotdex.media.subtitles import embedded_subtitles
from shotdex.storage import digest
from shotdex.store.artifacts import Stage
from shotdex.store.jobs import Job
from shotdex.text.passages import CHAPTER, DESCRIPTION, SUBTITLES, TITLE, Passage
from shotdex.text.shards import (
    OutOfReach,
    Result,
    Unit,
    build_shard,
    built_shards,
    unchanged,
    video_in_reach,
)
from shotdex.text.sidecar_files import INFO_JSON, META_XML, Sidecar, read_cues
from shotdex.text.sidecars import Sidecars
from shotdex.workers import isolated

_Track = tuple[str, str, Sequence[Cue]]

# Each source of a video's text is a unit, so that none needs another's drive. Their keys begin
# with these names, and so sort in this order.
_ROW, _SIDECAR, _VIDEO = "row", "sidecar", "video"
_READING_COST = 0.05
_MOST_PROBLEMS = 3


def subtitle_units(
    library: Library, stage: Stage, infos: Mapping[str, MediaInfo], sidecars: Mapping[str, Sidecars]
) -> Iterator[Unit]:
    combined, redone = _combined_units(library, stage), library.catalogue.redone(stage.name)
    for video in sorted(set().union(*library.batches.values())):
        units = _units_of(library, video, infos[video], sidecars[video], redone.get(video))
        for key, sources in sorted(combined[video], key=lambda unit: -len(unit[1].files)):
            if (covered := _units_of(library, video, infos[video], sources)).keys() <= units.keys():
                units = {name: unit for name, unit in units.items() if name not in covered}
                yield Unit(key, video, 0, None, lambda: False)
                break
        yield from units.values()


def _combined_units(library: Library, stage: Stage) -> dict[str, list[tuple[str, Sidecars]]]:
    """Format 1 read all of a video's sources as one unit, which serves while they all remain."""
    found = defaultdict(list)
    for shard, done in built_shards(library, stage):
        for key, video, work in shard.settings["units"]:
            if isinstance(work[0], list) and done.get(key):
                found[video].append((key, Sidecars.of(work)))
    return found


def _units_of(
    library: Library, video: str, info: MediaInfo, sidecars: Sidecars, revision: int | None = None
) -> dict[str, Unit]:
    """`revision` is that of a fix for which the video's files are to be read again."""

    def unit(
        kind: str, name: object, work: object, cost: float, in_reach: Callable[[], bool]
    ) -> Unit:
        again = [revision] if revision and kind != _ROW else []
        return Unit(f"{kind} {digest(video, name, *again)}", video, cost, [kind, work], in_reach)

    units = [unit(_ROW, row.content, row.content, 0.1, lambda: True) for row in sidecars.rows]
    units += [
        unit(_SIDECAR, file.identity, file, 0.1, partial(is_there, file)) for file in sidecars.files
    ]
    if info.kind != "still":
        cost = 1 + info.duration * _READING_COST
        units.append(unit(_VIDEO, None, None, cost, partial(video_in_reach, library, video)))
    return {unit.key: unit for unit in units}


def read_shard(job: Job, units: list) -> None:
    infos = job.library.catalogue.infos()

    def read(video: str, files: list[FileRecord], work: list) -> Result:
        (kind, source), duration = work, infos[video].duration
        if kind == _ROW:
            return _passages(video, duration, "a catalogue", lambda _: _of_row(*source))
        if kind == _SIDECAR:
            if not is_there(file := Sidecar(*source)):
                raise OutOfReach
            return sidecar_passages(video, duration, file)
        with unchanged(files) as path:
            return container_passages(video, duration, path)

    build_shard(job, units, read)


def is_there(file: Sidecar) -> bool:
    return holds(Path(file.path), file.content, file.signature)


def sidecar_passages(video: str, duration: float, file: Sidecar) -> Result:
    return _passages(video, duration, file.path, partial(_of_sidecar, file))


def container_passages(video: str, duration: float, path: Path, until: float = math.inf) -> Result:
    return _passages(video, duration, str(path), partial(_of_container, path, until))


def _passages(
    video: str, duration: float, where: str, read: Callable[[Warn], Iterator[_Track]]
) -> Result:
    """As far as they can be read, and the video lasts."""
    passages, problems = dict[Passage, None](), list[str]()
    try:
        for source, track, cues in read(problems.append):
            within = cues_within(cues, duration, where, problems.append)
            for cue in without_repeated_readings(within) if source == SUBTITLES else within:
                passages[Passage(video, source, track, cue.start, cue.end, cue.text)] = None
    except UserError as error:
        problems = [as_problem(error)]
    ordered = sorted(passages, key=lambda p: (p.source, p.track, p.start or 0))
    return ordered, "; ".join(problems[:_MOST_PROBLEMS])


def _of_row(title: str, description: str, *span: float) -> Iterator[_Track]:
    if span:
        words = ": ".join(filter(None, (title, description)))
        return _of_metadata(Metadata([], [], [Cue(words, *span)] if words else []))
    return _of_metadata(Metadata([title], [description], []))


def _of_sidecar(file: Sidecar, warn: Warn) -> Iterator[_Track]:
    if read := {INFO_JSON: read_info_json, META_XML: read_meta_xml}.get(file.kind):
        yield from _of_metadata(read(Path(file.path), warn))
    else:
        yield SUBTITLES, file.track or "und", read_cues(file, warn)


def _of_container(path: Path, until: float, warn: Warn) -> Iterator[_Track]:
    try:
        metadata, of_tags = isolated(with_warnings, container_metadata, path)
        yield from _of_metadata(metadata)
        tracks, of_tracks = isolated(with_warnings, embedded_subtitles, path, until)
    except MediaError as error:
        raise type(error)(f"{path}: {error}") from error
    for warning in (*of_tags, *of_tracks):
        warn(warning)
    yield from ((SUBTITLES, track, cues) for track, cues in tracks.items())


def _of_metadata(metadata: Metadata) -> Iterator[_Track]:
    yield TITLE, "", [Cue(text) for text in metadata.titles if text]
    yield DESCRIPTION, "", [Cue(text) for text in metadata.descriptions if text]
    yield CHAPTER, "", metadata.chapters
