"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import Any


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


_SHARED: dict[str, dict[str, Any]] = {
    "--cores": {"type": positive_integer, "metavar": "N", "help": "default: all"},
    "--format": {"choices": ("table", "json", "csv"), "default": "table"},
    "--library": {
        "type": Path,
        "metavar": "DIR",
        "help": "the library's folder (default: $SHOTDEX_LIBRARY, or one in your data folder)",
    },
    "--method": {
        "metavar": "NAME",
        "help": "a named run, such as a published method; "
        "NAME@KEY=VALUE,... changes its parameters",
    },
    "--where": {
        "action": "append",
        "default": [],
        "metavar": "FILTERS",
        "help": "only what meets these filters, such as 'date:2020 height:>=1080'",
    },
    "--profile": {
        "metavar": "NAME",
        "help": "run on a cluster: slurm, or a Snakemake profile's folder",
    },
}


def add_shared(parser: argparse.ArgumentParser, *flags: str) -> None:
    for flag in flags:
        parser.add_argument(flag, **_SHARED[flag])
