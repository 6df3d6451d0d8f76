"""`shotdex run`: the workflow, from an installed package, in the current folder."""

import argparse
import sys
from contextlib import closing

from shotdex.cli.options import add_shared
from shotdex.cli.progress import StatusLine
from shotdex.inputs.settings_file import read_settings_file
from shotdex.location import ready_configuration
from shotdex.workflow.engine import run_snakemake
from shotdex.workflow.launch import find_profile, snakemake_arguments

PASSES_ON_UNKNOWN_ARGUMENTS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False
    parser.epilog = "Every other argument goes to Snakemake. With -n or -p it describes each job."
    parser.add_argument("--configfile", metavar="FILE", help="a file, or a ready experiment's name")
    parser.add_argument("-c", "--cores", metavar="N")
    add_shared(parser, "--profile")


def run(args: argparse.Namespace) -> None:
    profile = args.profile and find_profile(args.profile)
    arguments = [*args.unknown, *snakemake_arguments(args.cores, profile)]
    if args.configfile:
        file = ready_configuration(args.configfile)
        read_settings_file(file)  # Snakemake would not say where a mistake is
        arguments += ["--configfile", str(file)]
    with closing(line := StatusLine()):

        def show(done: int, total: int) -> None:
            line.show(f"Running: {done} of {total} jobs done")
            if done == total:
                line.close()

        if not run_snakemake(arguments, show):
            sys.exit(1)
