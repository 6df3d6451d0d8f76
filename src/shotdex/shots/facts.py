"""The facts of files, which `status` and the page show and filters test."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from shotdex.library.library import Library
from shotdex.library.records import FileRecord
from shotdex.media.info import MediaInfo
from shotdex.shots.stages import join_shot_table
from shotdex.shots.table import Outcome, read_outcomes


class FileFacts(NamedTuple):
    """None is what a file does not have, or does not state. `duration` is what could be read."""

    path: Path
    video: str
    duration: float
    width: int | None
    height: int | None
    fps: float | None
    date: str | None
    camera: str | None
    modified: str | None


STATED = FileFacts._fields[3:]
# A server asks with every query, and reading takes a third of a second for 20,000 files.
_LAST_READ = WeakKeyDictionary[Library, tuple[object, list[FileFacts]]]()


def outcomes(library: Library) -> dict[str, Outcome]:
    """How decoding went for each video, as of the last finished run."""
    found = library.find(join_shot_table)
    return read_outcomes(found[1]) if found else {}


def facts_of(record: FileRecord, info: MediaInfo, decoded: Mapping[str, Outcome]) -> FileFacts:
    outcome, fps = decoded.get(video := str(record.video)), round(info.frame_rate, 3)
    duration = round((outcome and outcome.reached) or info.duration, 3)
    size = info.width or None, info.height or None
    origin = info.recorded or None, info.camera or None, record.modified or None
    return FileFacts(record.path, video, duration, *size, fps or None, *origin)


def file_facts(library: Library) -> list[FileFacts]:
    """Of every file that has a video, present or missing, in the order of their paths."""
    table = library.find(join_shot_table)
    now = library.catalogue.database, library.catalogue.changes(), table and table[1]
    if library not in _LAST_READ or _LAST_READ[library][0] != now:
        infos, decoded = library.catalogue.infos(), outcomes(library)
        files = library.catalogue.files()
        _LAST_READ[library] = now, [facts_of(r, infos[r.video], decoded) for r in files if r.video]
    return list(_LAST_READ[library][1])
