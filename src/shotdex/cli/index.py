"""`shotdex index`: scan the folders, then have Snakemake build what is missing."""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from shotdex.cli.options import add_library_option, positive_integer
from shotdex.cli.output import add_format_option, note, print_rows, printable
from shotdex.cli.progress import IndexProgress, StatusLine, length_in_words
from shotdex.errors import UserError
from shotdex.inputs.text import read_text
from shotdex.library.library import Library
from shotdex.library.recipes import PARTS
from shotdex.library.settings import LibrarySettings
from shotdex.library.status import file_statuses, outcomes
from shotdex.library.update import add_and_scan, lock, use_parts
from shotdex.machine import usable_cores
from shotdex.storage import atomic
from shotdex.workflow.launch import build
from shotdex.workflow.plan import Plan

_SETTINGS_FILE = "settings.yaml"
_PROBLEMS_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="folders or files; remembered")
    parser.add_argument("--only", metavar="PARTS", help=f"build only some of {','.join(PARTS)}")
    parser.add_argument("--cores", type=positive_integer, default=usable_cores(), metavar="N")
    parser.add_argument("--model", help="an image-text model's hub name or folder; remembered")
    parser.add_argument("--configfile", type=Path, metavar="FILE", help="settings; remembered")
    add_library_option(parser)
    add_format_option(parser)


def run(args: argparse.Namespace) -> None:
    library = Library(args.library, create=bool(args.paths))
    with lock(library):
        settings = _settings(library, args)
        parts = args.only and [part.strip().lower() for part in args.only.split(",") if part]
        plan = Plan([(library, artifact) for artifact in use_parts(library, settings, parts)])
        before, line = outcomes(library), StatusLine()
        try:
            add_and_scan(library, args.paths, lambda n, of: line.show(f"Reading file {n} of {of}"))
            line.clear()
            if not library.catalogue.infos():
                plan = Plan(plan.wanted[:1])  # no model is worth fetching for no media
            if missing := [artifact for _, artifact in plan.missing()]:
                plan.download_models()
                progress = IndexProgress(library, missing)
                config = settings.model_dump()
                build(library, missing, config, args.cores, lambda: line.show(progress.describe()))
        finally:
            line.clear()
        if args.model or args.configfile:  # only now that they are known to work
            with atomic(library.folder / _SETTINGS_FILE) as scratch:
                scratch.write_text(yaml.safe_dump(settings.model_dump(exclude_unset=True)))
    _summarise(library, set(before), args.format)


def _settings(library: Library, args: argparse.Namespace) -> LibrarySettings:
    path = args.configfile or library.folder / _SETTINGS_FILE
    values: Any = None
    try:
        if args.configfile or path.exists():
            values = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    values = LibrarySettings.check(values).model_dump(exclude_unset=True)
    if args.model:
        values["pictures"] = values.get("pictures", {}) | {"model": args.model, "revision": None}
    return LibrarySettings.check(values)


def _summarise(library: Library, known_before: set[str], output_format: str) -> None:
    statuses = file_statuses(library)
    counts = Counter(status.state for status in statuses)
    indexed = [status for status in statuses if status.state == "indexed"]
    seconds = sum({status.id: status.duration or 0.0 for status in indexed}.values())
    new = sum(status.id not in known_before for status in indexed)

    problems = [status for status in statuses if status.reason and status.state != "missing"]
    lines = [f"{status.state}: {status.video}: {status.reason}" for status in problems]
    if len(lines) > _PROBLEMS_SHOWN:
        lines[_PROBLEMS_SHOWN:] = [f"and {len(lines) - _PROBLEMS_SHOWN} more: see `shotdex status`"]
    if output_format == "table":
        lines.append(
            f"{counts['indexed']} indexed ({new} new, {length_in_words(seconds)} in all), "
            f"{counts['skipped']} skipped, {counts['missing']} missing. Library: {library.folder}"
        )
        print(*map(printable, lines), sep="\n")
    else:
        for line in lines:
            note(line)
        row = {state: counts[state] for state in ("indexed", "skipped", "missing")}
        summary = {**row, "new": new, "duration": seconds, "library": str(library.folder)}
        print_rows([summary], list(summary), output_format)
