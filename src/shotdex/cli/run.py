"""`shotdex run`: the workflow, from an installed package, in the current folder."""

import argparse
import os
from pathlib import Path

from shotdex.location import workflow_folder
from shotdex.machine import usable_cores
from shotdex.workflow.launch import snakemake_command

PASSES_ON_UNKNOWN_ARGUMENTS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False
    parser.epilog = "Every other argument goes to Snakemake."
    parser.add_argument("--configfile", metavar="FILE", help="a file, or a ready experiment's name")
    parser.add_argument("-c", "--cores", default=str(usable_cores()), metavar="N")


def run(args: argparse.Namespace) -> None:
    arguments = [*args.unknown, "--cores", args.cores]
    if args.configfile:
        ready = workflow_folder() / "config" / f"{Path(args.configfile).stem}.yaml"
        use_ready = not Path(args.configfile).is_file() and ready.is_file()
        arguments += ["--configfile", str(ready) if use_ready else args.configfile]
    command = snakemake_command(arguments)
    os.execv(command[0], command)
