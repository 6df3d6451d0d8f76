"""The job that reads subtitles, titles and descriptions: inside a file, and beside it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from shotdex.errors import MediaError, UserError, as_problem
from shotdex.inputs.transcripts import Cue, read_subtitles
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
from shotdex.text.sidecars import INFO_JSON, META_XML, Sidecar, Sidecars
from shotdex.workers import isolated

_Track = tuple[str, str, Iterable[Cue]]

# Each source of a video's text is a unit, so that none needs another's drive. Their keys begin
# with these names, and so sort in this order.
_ROW, _SIDECAR, _VIDEO = "row", "sidecar", "video"
_READING_COST = 0.05


def subtitle_units(
    library: Library, stage: Stage, infos: Mapping[str, MediaInfo], sidecars: Mapping[str, Sidecars]
) -> Iterator[Unit]:
    combined = _combined_units(library, stage)
    for video in sorted(set().union(*library.batches.values())):
        units = _units_of(library, video, infos[video], sidecars[video])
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


def _units_of(library: Library, video: str, info: MediaInfo, sidecars: Sidecars) -> dict[str, Unit]:
    def unit(
        kind: str, name: object, work: object, cost: float, in_reach: Callable[[], bool]
    ) -> Unit:
        return Unit(f"{kind} {digest(video, name)}", video, cost, [kind, work], in_reach)

    units = [unit(_ROW, row[:2], row[:2], 0.1, lambda: True) for row in sidecars.rows]
    units += [
        unit(_SIDECAR, file[1:4], file, 0.1, partial(_is_there, file)) for file in sidecars.files
    ]
    if info.kind != "still":
        cost = 1 + info.duration * _READING_COST
        units.append(unit(_VIDEO, None, None, cost, partial(video_in_reach, library, video)))
    return {unit.key: unit for unit in units}


def read_shard(job: Job, units: list) -> None:
    build_shard(job, units, _read_source)


def _read_source(video: str, files: list[FileRecord], work: list) -> Result:
    kind, source = work
    if kind == _ROW:
        return _passages(video, _of_metadata(Metadata([source[0]], [source[1]], [])))
    if kind == _SIDECAR:
        return _passages(video, _of_sidecar(Sidecar(*source)))
    with unchanged(files) as path:
        return _passages(video, _of_container(path))


def _passages(video: str, tracks: Iterator[_Track]) -> Result:
    """As far as they can be read."""
    passages, problem = dict[Passage, None](), ""
    try:
        for source, track, cues in tracks:
            for cue in cues:
                passages[Passage(video, source, track, cue.start, cue.end, cue.text)] = None
    except UserError as error:
        problem = as_problem(error)
    return sorted(passages, key=lambda p: (p.source, p.track, p.start or 0)), problem


def _is_there(file: Sidecar) -> bool:
    return holds(Path(file.path), file.content, file.signature)


def _of_sidecar(file: Sidecar) -> Iterator[_Track]:
    if not _is_there(file):
        raise OutOfReach
    if read := {INFO_JSON: read_info_json, META_XML: read_meta_xml}.get(file.kind):
        yield from _of_metadata(read(Path(file.path)))
    else:
        yield SUBTITLES, file.track or "und", read_subtitles(Path(file.path))


def _of_container(path: Path) -> Iterator[_Track]:
    try:
        yield from _of_metadata(isolated(container_metadata, path))
        tracks = isolated(embedded_subtitles, path)
    except MediaError as error:
        raise type(error)(f"{path}: {error}") from error
    yield from ((SUBTITLES, track, cues) for track, cues in tracks.items())


def _of_metadata(metadata: Metadata) -> Iterator[_Track]:
    yield TITLE, "", map(Cue, filter(None, metadata.titles))
    yield DESCRIPTION, "", map(Cue, filter(None, metadata.descriptions))
    yield CHAPTER, "", metadata.chapters
