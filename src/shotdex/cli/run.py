"""`shotdex run`: the workflow, from an installed package, in the current folder."""

import argparse
import os
import sys

from shotdex.cli.options import add_profile_option
from shotdex.inputs.settings_file import read_settings_file
from shotdex.location import ready_configuration
from shotdex.workflow.launch import find_profile, snakemake_arguments

PASSES_ON_UNKNOWN_ARGUMENTS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False
    parser.epilog = "Every other argument goes to Snakemake."
    parser.add_argument("--configfile", metavar="FILE", help="a file, or a ready experiment's name")
    parser.add_argument("-c", "--cores", metavar="N")
    add_profile_option(parser)


def run(args: argparse.Namespace) -> None:
    profile = args.profile and find_profile(args.profile)
    arguments = [*args.unknown, *snakemake_arguments(args.cores, profile)]
    if args.configfile:
        file = ready_configuration(args.configfile)
        read_settings_file(file)  # Snakemake would not say where a mistake is
        arguments += ["--configfile", str(file)]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *arguments])
