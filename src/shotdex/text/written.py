"""The job that reads subtitles, titles and descriptions: inside a file, and beside it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from shotdex.errors import MediaError, UserError
from shotdex.inputs.transcripts import Cue, read_subtitles
from shotdex.library.identity import content_id
from shotdex.library.job import Job
from shotdex.media.formats import is_still
from shotdex.media.isolation import isolated
from shotdex.media.metadata import Metadata, container_metadata, read_info_json, read_meta_xml
from shotdex.media.subtitles import embedded_subtitles
from shotdex.text.passages import CHAPTER, DESCRIPTION, SUBTITLES, TITLE, Passage
from shotdex.text.shards import OutOfReach, build_shard
from shotdex.text.sidecars import INFO_JSON, META_XML, Sidecar

_Track = tuple[str, str, Iterable[Cue]]


def read_written(job: Job) -> None:
    build_shard(job, _read_video)


def _read_video(video: str, path: Path, work: list) -> tuple[list[Passage], str]:
    """A file that cannot be read costs only its own text."""
    files, rows = list(map(Sidecar._make, work[0])), work[1]
    readers: list[Callable[[], Iterable[_Track]]] = [partial(_of_rows, rows)]
    readers += [partial(_of_sidecar, file) for file in files]
    readers += [] if is_still(path) else [partial(_of_container, path)]
    passages: dict[Passage, None] = {}
    tracks: set[str] = set()
    problems = []
    for read in readers:
        try:
            for source, track, cues in read():
                if source == SUBTITLES:
                    track = f"{track}-{len(tracks) + 1}" if track in tracks else track
                    tracks.add(track)
                for cue in cues:
                    passages[Passage(video, source, track, cue.start, cue.end, cue.text)] = None
        except UserError as error:
            problems.append(str(error))
    in_order = sorted(passages, key=lambda p: (p.source, p.track, p.start or 0))
    return in_order, "; ".join(problems)


def _of_rows(rows: list[list[str]]) -> Iterator[_Track]:
    for title, description in rows:
        yield from _of_metadata(Metadata([title], [description], []))


def _of_sidecar(file: Sidecar) -> Iterator[_Track]:
    path = Path(file.path)
    try:
        if content_id(path) != file.content:
            raise OutOfReach
    except OSError:
        raise OutOfReach from None
    if read := {INFO_JSON: read_info_json, META_XML: read_meta_xml}.get(file.kind):
        yield from _of_metadata(read(path))
    else:
        yield SUBTITLES, file.track or "und", read_subtitles(path)


def _of_container(path: Path) -> Iterator[_Track]:
    try:
        yield from _of_metadata(isolated(container_metadata, path))
        tracks = isolated(embedded_subtitles, path)
    except MediaError as error:
        raise MediaError(f"{path}: {error}") from error
    yield from ((SUBTITLES, track, cues) for track, cues in tracks.items())


def _of_metadata(metadata: Metadata) -> Iterator[_Track]:
    yield TITLE, "", map(Cue, filter(None, metadata.titles))
    yield DESCRIPTION, "", map(Cue, filter(None, metadata.descriptions))
    yield CHAPTER, "", metadata.chapters
