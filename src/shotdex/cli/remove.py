"""`shotdex remove`: take videos out of the library, with their thumbnails and text."""

import argparse
import os

from shotdex.cli.clean import erase_dead, freed_in_words
from shotdex.cli.options import add_library_option
from shotdex.cli.output import note
from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.library.removal import drop_roots, mark_removed, records_within
from shotdex.library.store import size_of
from shotdex.library.update import lock, tidy
from shotdex.library.walk import as_catalogued


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The files themselves, and your marks, are never touched."
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files, or folders of them")
    parser.add_argument(
        "--missing", action="store_true", help="only those that are missing, anywhere or in PATH"
    )
    add_library_option(parser)


def run(args: argparse.Namespace) -> None:
    if not (args.paths or args.missing) or "" in args.paths:
        raise UserError("name the files or folders to remove, or pass --missing")
    library = Library(args.library)
    paths = set(map(as_catalogued, args.paths))
    with lock(library):
        catalogue, size = library.catalogue, size_of(library.folder)
        records = records_within(catalogue, paths) if paths else catalogue.files()
        tidy(library)
        if args.missing:
            # Not a file that has come back since the last scan.
            records = [r for r in records if r.state == "missing" and not os.path.lexists(r.path)]
            with catalogue.database:
                catalogue.drop_files(record.path for record in records)
        else:
            mark_removed(catalogue, records)
        erase_dead(library)
        if not args.missing:  # last, so that the same command can finish an interrupted removal
            drop_roots(catalogue, paths)

    videos = {record.video for record in records if record.video}
    kept = {video: others for video in videos if (others := catalogue.paths(video))}
    for others in sorted(kept.values()):
        note(f"an identical file keeps its video in the library: {others[0]}")
    count = len(videos) - len(kept)
    print(f"Removed {count} video{'s' * (count != 1)}; {freed_in_words(library, size)}.")
