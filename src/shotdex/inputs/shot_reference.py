"""Read a master shot reference: shots that are given, with their ids."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.mpeg7 import mpeg7_shots
from shotdex.inputs.tables import FILE, SHOT, SPAN, Columns, Row, find_table, missing_column
from shotdex.inputs.text import content_lines, files_under, is_whole, mistake, read_text
from shotdex.inputs.trec import field
from shotdex.inputs.unknown_columns import check_spelling
from shotdex.inputs.xml import is_xml

Unit = Literal["seconds", "frames"]

# In a folder that describes a video in several layouts, the earliest here is read.
_ENDINGS = (".mp7.xml", ".xml", ".mp7", ".msb", ".sb", ".msb.csv", ".csv", ".tsv")
_COLUMNS: Columns = {
    "file": (*FILE["file"], "video id"),
    "shot": (*SHOT["shot"], "shot number", "id"),
    **SPAN,
    "first": ("first frame", "start frame", "frame start"),
    "last": ("last frame", "end frame", "frame end"),
}
_REQUIRED = ("start or first", "end or last")
_IACC_FIELDS = 12


class MasterShot(NamedTuple):
    """`start` and `end` are seconds, or the first and last frame, counted from 0."""

    id: str
    start: float
    end: float


@dataclass(frozen=True)
class VideoShots:
    unit: Unit
    shots: tuple[MasterShot, ...]  # in order of time
    alias: str | None = None  # the MPEG-7 file's own name, which the video may have instead


class _Entry(NamedTuple):
    line: int
    video: str | None
    shot: str | None
    start: float
    end: float
    unit: Unit


def read_shot_reference(path: Path) -> dict[str, VideoShots]:
    """The shots of each video, under the name the reference gives it, which may lack a suffix."""
    path = Path(path)
    files: dict[str, Path] = {}
    for name, file in sorted(files_under(path, _ENDINGS), key=lambda f: _preference(f[0])):
        files.setdefault(_without_ending(name), file)

    videos: dict[str, VideoShots] = {}
    ids: set[str] = set()
    for _, file in sorted(files.items()):
        for video, shots in _read_file(file, ids).items():
            if videos.setdefault(video, shots) is not shots:
                raise UserError(f"{file} lists shots of {video}, as another file in {path} does")
    if not videos:
        raise UserError(f"{path} lists no shots")
    return videos


def _preference(name: str) -> int:
    return next((i for i, ending in enumerate(_ENDINGS) if name.lower().endswith(ending)), 0)


def _without_ending(name: str) -> str:
    ending = _ENDINGS[_preference(name)]
    return name[: -len(ending)] if name.lower().endswith(ending) else Path(name).stem


def _read_file(path: Path, ids: set[str]) -> dict[str, VideoShots]:
    text, own_name = read_text(path), _without_ending(path.name)
    by_video: dict[str, list[_Entry]] = {}
    for entry in _entries(text, path):
        by_video.setdefault(entry.video or own_name, []).append(entry)

    videos = {}
    for video, entries in by_video.items():
        stem = re.sub(r"\.[A-Za-z][A-Za-z0-9]{1,3}$", "", video)
        shots = []
        for number, entry in enumerate(sorted(entries, key=lambda entry: entry.start), 1):
            given = entry.shot or str(number)
            shot = field(f"shot{stem}_{given}" if given.isdecimal() else given)
            if entry.end < entry.start or entry.start < 0:
                raise mistake(
                    path, entry.line, f"{shot} cannot run from {entry.start} to {entry.end}"
                )
            if shot in ids:
                raise mistake(path, entry.line, f"shot id {shot} is used twice")
            ids.add(shot)
            shots.append(MasterShot(shot, entry.start, entry.end))
        alias = own_name if is_xml(text) and len(by_video) == 1 and video != own_name else None
        videos[video] = VideoShots(entries[0].unit, tuple(shots), alias)
    return videos


def _entries(text: str, path: Path) -> Iterator[_Entry]:
    if is_xml(text):
        return (_Entry(*shot, "seconds") for shot in mpeg7_shots(text, path))
    if rows := find_table(text, path, _COLUMNS, _REQUIRED):
        check_spelling(rows, "file", "shot")
        return map(_table_entry, rows)
    if error := missing_column(text, path, _COLUMNS, _REQUIRED, least=2):
        raise error
    return _headerless_entries(text, path)


def _table_entry(row: Row) -> _Entry:
    shot = row.identifier("shot") if row.optional("shot") else None
    names = row.line, row.text("file") if "file" in row.cells else None, shot
    if "start" in row.cells and "end" in row.cells:
        return _Entry(*names, row.seconds("start"), row.seconds("end"), "seconds")
    return _Entry(*names, row.whole_number("first"), row.whole_number("last"), "frames")


def _headerless_entries(text: str, path: Path) -> Iterator[_Entry]:
    """Lines of `first last`, perhaps under a few lines of prose, or IACC.3's twelve fields."""
    started = False
    for number, line in content_lines(text):
        separator = next((mark for mark in "\t;," if mark in line), None)
        fields = [cell.strip(' "') for cell in line.strip(separator).split(separator)]
        if len(fields) == 2 and all(map(is_whole, fields)):
            yield _Entry(number, None, None, int(fields[0]), int(fields[1]), "frames")
        elif len(fields) == _IACC_FIELDS and all(map(is_whole, fields[3:7])):
            yield _Entry(number, fields[3], fields[4], int(fields[5]), int(fields[6]), "frames")
        elif (
            started
            or (separator and any(map(str.isdecimal, fields)))
            or re.fullmatch(r"\d[\d.]*([\s,;]+[\d.]+)+", line)
        ):
            message = "expected a first and a last frame; other layouts need a header"
            raise mistake(path, number, f"{message}, such as file,start,end")
        else:
            continue
        started = True
    if not started:
        raise UserError(f"{path} has no shots, nor a header such as file,start,end")
