"""The conditions on files that a query can hold, each written as `name:value`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from shotdex.library.library import Library
from shotdex.media.info import MediaInfo
from shotdex.search.values import Condition, Filter, date, file_name, pixels, rate, seconds, words
from shotdex.shots.stages import join_shot_table
from shotdex.shots.table import read_outcomes

# Meets no comparison: a recording of sound is not "under 720 pixels high".
_NONE = float("nan")


class FileFacts(NamedTuple):
    """`duration` is what could be read of the file, as in `shotdex status`."""

    path: Path
    video: str
    duration: float
    info: MediaInfo


FILE_FILTERS = {
    "duration": Filter(
        seconds, lambda file: round(file.duration, 3), "of the file", (">60", "<2m", "1:30..5:00")
    ),
    "width": Filter(pixels, lambda file: file.info.width or _NONE, "in pixels", (">=1920", "3840")),
    "height": Filter(
        pixels, lambda file: file.info.height or _NONE, "in pixels", (">=1080", "720")
    ),
    "fps": Filter(
        rate, lambda file: round(file.info.frame_rate, 3) or _NONE, "frame rate", ("25", ">=50")
    ),
    "date": Filter(
        date, lambda file: file.info.recorded, "of recording", ("2019..2021", "2020-06", ">2020")
    ),
    "camera": Filter(
        words, lambda file: file.info.camera, "make or model", ("sony", '"iphone 12"')
    ),
    "file": Filter(
        file_name, lambda file: str(file.path), "part of its name", ("harbour", "*.mov")
    ),
}


def file_facts(library: Library, videos: Mapping[Path, str]) -> list[FileFacts]:
    infos, table = library.catalogue.infos(), library.find(join_shot_table)
    reached = (
        {v: outcome.reached for v, outcome in read_outcomes(table[1]).items()} if table else {}
    )
    return [
        FileFacts(path, video, reached.get(video) or infos[video].duration, infos[video])
        for path, video in videos.items()
    ]


def meeting(files: list[FileFacts], conditions: Iterable[Condition]) -> list[FileFacts]:
    for condition in conditions:
        known = FILE_FILTERS[condition.name]
        test = known.test(condition)
        files = [file for file in files if test(known.fact(file)) == condition.is_wanted]
    return files
