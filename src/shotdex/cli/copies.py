"""`shotdex copies`: where else the footage of some files, or of the library, appears."""

import argparse
import os
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from shotdex.cli.options import add_shared
from shotdex.cli.output import Row, print_rows
from shotdex.cli.progress import StatusLine
from shotdex.errors import MediaError, UserError
from shotdex.library.library import Library
from shotdex.library.marks import Marks
from shotdex.library.walk import absolute_roots, walk
from shotdex.machine import usable_cores
from shotdex.media.formats import has_media_name
from shotdex.terminal import note
from shotdex.workers import ONE_THREAD

if TYPE_CHECKING:
    from shotdex.copies.detector import Copy, CopyDetector


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files or folders; with none, the library itself"
    )
    parser.add_argument(
        "--all", action="store_true", help="also list weak candidates, and shared sound alone"
    )
    add_shared(parser, "--cores", "--method", "--library", "--format")


def run(args: argparse.Namespace) -> None:
    os.environ.update(ONE_THREAD)  # before NumPy is imported; whole files go to separate cores
    from shotdex.copies.batch_lookup import copies_of_files, copies_within
    from shotdex.copies.detector import Copy, CopyDetector
    from shotdex.copies.evidence import THRESHOLD

    paths: list[Path] = []
    for root in absolute_roots(args.paths):
        paths += sorted(filter(has_media_name, walk([root]))) if root.is_dir() else [root]
    if args.paths and not paths:
        raise UserError("no media files there")
    if args.method:
        from shotdex.cli.copies_by_method import print_copies

        return print_copies(Library(args.library), args.method, paths, args.all, args.format)
    detector = CopyDetector(Library(args.library))
    if not detector.is_current:
        note("Indexing has not finished, so the newest files are not searched.")

    threshold, cores = 0.0 if args.all else THRESHOLD, args.cores or usable_cores()
    with closing(StatusLine()) as line:
        report = line.counter("Compared {done} of {total}")
        if paths:
            paths = list(dict.fromkeys(paths))
            copies, problems = copies_of_files(detector, paths, threshold, cores, report)
        else:
            copies, problems = copies_within(detector, threshold, cores, report), []
    if paths and len(problems) == len(paths):
        raise MediaError("; ".join(problems))
    for problem in problems:
        note(problem)
    is_dismissed, count = Marks(detector.library).dismissal(), len(copies)
    copies = [copy for copy in copies if not is_dismissed(copy.query, copy.video)]
    if len(copies) < count:
        note(f'Left out {count - len(copies)} that you marked "not a copy".')
    print_rows(_rows(detector, copies), (*Copy._fields, "group", "best"), args.format)


def _rows(detector: "CopyDetector", copies: "list[Copy]") -> list[Row]:
    from shotdex.copies.groups import whole_file_groups

    groups = whole_file_groups(copies, cache(detector.info_of))
    rows: list[Row] = []
    for copy in copies:
        group = groups.get(copy.query)
        group = group if group == groups.get(copy.video) else None
        paths = {"query": str(copy.query), "video": str(copy.video)}
        marks = {"group": group and group.number, "best": group and str(group.best)}
        rows.append(copy._asdict() | paths | marks)
    return rows
