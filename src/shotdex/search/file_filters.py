"""The conditions on files that a query can hold, each written as `name:value`."""

from collections.abc import Callable, Iterable

from shotdex.search.values import Condition, Filter, date, file_name, pixels, rate, seconds, words
from shotdex.shots.facts import FileFacts


def _measure(name: str) -> Callable[[FileFacts], float]:
    """NaN meets no comparison: a recording of sound is not "under 720 pixels high"."""
    return lambda file: float("nan") if (value := getattr(file, name)) is None else value


FILE_FILTERS = {
    "duration": Filter(seconds, _measure("duration"), "of the file", (">60", "<2m", "1:30..5:00")),
    "width": Filter(pixels, _measure("width"), "in pixels", (">=1920", "3840")),
    "height": Filter(pixels, _measure("height"), "in pixels", (">=1080", "720")),
    "fps": Filter(rate, _measure("fps"), "frames a second", ("25", ">=50")),
    "date": Filter(
        date, lambda f: f.date or "", "of recording", ("2019..2021", "2020-06", ">2020")
    ),
    "modified": Filter(date, lambda f: f.modified or "", "date of the file", ("2024", ">=2025-03")),
    "camera": Filter(words, lambda f: f.camera or "", "make or model", ("sony", '"iphone 12"')),
    "file": Filter(file_name, lambda f: str(f.path), "part of its name", ("harbour", "*.mov")),
}


def meeting(files: list[FileFacts], conditions: Iterable[Condition]) -> list[FileFacts]:
    for condition in conditions:
        known = FILE_FILTERS[condition.name]
        test = known.test(condition)
        files = [file for file in files if test(known.fact(file)) == condition.is_wanted]
    return files
