"""`shotdex status`: what became of each file."""

import argparse
from itertools import groupby

from shotdex.cli.options import add_shared
from shotdex.cli.output import print_rows
from shotdex.library.library import Library
from shotdex.status import file_statuses
from shotdex.terminal import printable

_COLUMNS = ("video", "state", "duration", "reason")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared(parser, "--library", "--format")


def run(args: argparse.Namespace) -> None:
    is_empty = args.library and args.library.is_dir() and not any(args.library.iterdir())
    statuses = [] if is_empty else file_statuses(Library(args.library))
    if args.format != "table":
        return print_rows(
            (s._asdict() for s in statuses), (*_COLUMNS, "drive", "since"), args.format
        )
    print_rows((s._asdict() for s in statuses if not s.drive), _COLUMNS, "table")
    away = (status for status in statuses if status.drive)
    for (drive, since), group in groupby(away, lambda status: (status.drive, status.since)):
        rows = [status._asdict() for status in group]
        count = f"{len(rows)} file{'s' * (len(rows) != 1)}"
        print("\n" + printable(f"Drive {drive}, away since {since}, holds {count}:"))
        print_rows(rows, _COLUMNS, "table")
