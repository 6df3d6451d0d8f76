"""Tables in which a method explains itself. The report shows those of `run.figures`."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path


def write_table(
    folder: Path, title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    with (folder / f"{title}.tsv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, "excel-tab").writerows([columns, *rows])


def read_table(path: Path) -> list[list[str]]:
    """The header comes first."""
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, "excel-tab"))
