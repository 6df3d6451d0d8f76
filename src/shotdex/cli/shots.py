"""`shotdex shots`: the shots of files, or of the whole library."""

import argparse
from functools import cache
from pathlib import Path

from shotdex.cli.options import add_library_option, positive_integer
from shotdex.cli.output import Row, add_format_option, note, print_rows
from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.library.shot_table import read_shots
from shotdex.library.stages import SHOTS
from shotdex.library.walk import absolute_roots, walk
from shotdex.media.formats import has_media_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="files or folders; no library")
    parser.add_argument("--cores", type=positive_integer, metavar="N")
    add_library_option(parser)
    add_format_option(parser)


def run(args: argparse.Namespace) -> None:
    rows = _of_files(args.files, args.cores) if args.files else _of_library(Library(args.library))
    print_rows(rows, ("video", "start", "end", "shot"), args.format)


def _of_files(names: list[str], cores: int | None) -> list[Row]:
    from shotdex.shots.files import find_shots

    paths: list[Path] = []
    for root in absolute_roots(names):
        paths += sorted(filter(has_media_name, walk([root]))) if root.is_dir() else [root]
    results = find_shots(paths, threads=cores)
    problems = [f"{result.path}: {result.problem}" for result in results if result.problem]
    if not any(result.shots for result in results):
        raise UserError("; ".join(problems) or "no media files there")
    for problem in problems:
        note(problem)
    return [
        {"video": str(result.path), "start": start, "end": end, "shot": str(number)}
        for result in results
        for number, (start, end) in enumerate(result.shots, 1)
    ]


def _of_library(library: Library) -> list[Row]:
    paths = cache(library.catalogue.paths)
    rows: list[Row] = [
        {"video": str(path), "start": shot.start, "end": shot.end, "shot": shot.id}
        for shot in read_shots(library.require(SHOTS, "shots")[1])
        for path in paths(shot.video)
    ]
    return sorted(rows, key=lambda row: str(row["video"]))
