"""`shotdex status`: what became of each file."""

import argparse

from shotdex.cli.options import add_library_option
from shotdex.cli.output import add_format_option, print_rows
from shotdex.library.library import Library
from shotdex.library.status import file_statuses


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_library_option(parser)
    add_format_option(parser)


def run(args: argparse.Namespace) -> None:
    is_empty = args.library and args.library.is_dir() and not any(args.library.iterdir())
    rows = [] if is_empty else [row._asdict() for row in file_statuses(Library(args.library))]
    print_rows(rows, ("video", "state", "duration", "reason"), args.format)
