"""`shotdex index`: scan the folders, then have Snakemake build what is missing."""

import argparse
from collections import Counter
from contextlib import closing
from pathlib import Path

import yaml

from shotdex.cli.building import build_missing
from shotdex.cli.named_run import SETTINGS_FILE, add_method_option, named_run, read_settings
from shotdex.cli.options import add_library_option, add_profile_option, positive_integer
from shotdex.cli.output import add_format_option, note, print_rows, printable
from shotdex.cli.progress import StatusLine, length_in_words
from shotdex.library.library import Library
from shotdex.library.recipes import PARTS, TEXT_PARTS
from shotdex.library.settings import LibrarySettings
from shotdex.library.status import file_statuses, outcomes
from shotdex.library.update import add_and_scan, lock, tidy, use_parts
from shotdex.storage import atomic
from shotdex.text.planning import drop_replaced, text_problems, use_text
from shotdex.text.sidecars import scan_sidecars
from shotdex.workflow.launch import find_profile

_PROBLEMS_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="folders or files; remembered")
    parts = ",".join([*PARTS, *TEXT_PARTS])
    parser.add_argument("--only", metavar="PARTS", help=f"build only some of {parts}")
    parser.add_argument("--cores", type=positive_integer, metavar="N", help="default: all")
    add_profile_option(parser)
    parser.add_argument("--model", help="an image-text model's hub name or folder; remembered")
    parser.add_argument("--catalogue", metavar="FILE", help="titles and descriptions; remembered")
    parser.add_argument("--configfile", type=Path, metavar="FILE", help="settings; remembered")
    parser.add_argument(
        "--verify", action="store_true", help="read the whole library to find silent damage"
    )
    add_method_option(parser)
    add_library_option(parser)
    add_format_option(parser)


def run(args: argparse.Namespace) -> None:
    profile = args.profile and find_profile(args.profile)
    library, line = Library(args.library, create=bool(args.paths)), StatusLine()
    with lock(library), closing(line):
        settings = _settings(library, args)
        tidy(library, args.verify)
        named = args.method and named_run(library, args.method, settings=settings)
        parts = args.only and [part.strip().lower() for part in args.only.split(",") if part]
        parts = parts or ([] if named else None)
        wanted, text = use_parts(library, settings, parts), []
        before = set(outcomes(library))
        drop_replaced(library)

        add_and_scan(library, args.paths, lambda n, of: line.show(f"Reading file {n} of {of}"))
        line.close()
        if not library.catalogue.batch_ids():
            wanted = wanted[:1]  # no model is worth fetching for no media
        else:
            wanted += (text := use_text(library, settings, parts))
            if named:
                scan_sidecars(library, settings.text.catalogue)
                wanted += (of_run := named.library_side())
                library.keep(named.name, of_run)
        runs: dict[str, object] = {"runs": {named.name: {}} if named else None}
        build_missing(library, wanted, settings.model_dump() | runs, args.cores, profile)
        for problem in text_problems(library)[:_PROBLEMS_SHOWN] if text else ():
            note(f"text left out: {problem}")

        if args.model or args.configfile or args.catalogue:  # only now that they are known to work
            with atomic(library.folder / SETTINGS_FILE) as scratch:
                scratch.write_text(yaml.safe_dump(settings.model_dump(exclude_unset=True)))
    _summarise(library, before, args.format)


def _settings(library: Library, args: argparse.Namespace) -> LibrarySettings:
    values = read_settings(library, args.configfile).model_dump(exclude_unset=True)
    if args.model:
        values["pictures"] = values.get("pictures", {}) | {"model": args.model, "revision": None}
    if args.catalogue:
        values["text"] = values.get("text", {}) | {"catalogue": args.catalogue}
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
        removed = len(library.catalogue.files_in_state("removed"))
        lines.append(
            f"{counts['indexed']} indexed ({new} new, {length_in_words(seconds)} in all), "
            f"{counts['skipped']} skipped, {counts['missing']} missing"
            f"{f', {removed} removed by you' if removed else ''}. Library: {library.folder}"
        )
        print(*map(printable, lines), sep="\n")
    else:
        for line in lines:
            note(line)
        row = {state: counts[state] for state in ("indexed", "skipped", "missing")}
        summary = {**row, "new": new, "duration": seconds, "library": str(library.folder)}
        print_rows([summary], list(summary), output_format)
