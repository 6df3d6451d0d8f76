"""`shotdex clean`: reclaim the space of what the library no longer uses."""

import argparse

from shotdex.cli.building import build_missing
from shotdex.cli.named_run import read_settings
from shotdex.cli.options import add_library_option
from shotdex.library.library import Library
from shotdex.library.merging import erase_dead_videos
from shotdex.library.reclaim import drop_answers, drop_dead, drop_unused
from shotdex.library.stages import COPIES, PASSAGES, SEARCH, SHOTS
from shotdex.library.store import size_of
from shotdex.library.update import lock, tidy
from shotdex.machine import usable_cores
from shotdex.text.planning import drop_replaced, erase_dead_text, use_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Missing videos stay, since their drive may only be unplugged."
    add_library_option(parser)


def run(args: argparse.Namespace) -> None:
    library = Library(args.library)
    with lock(library):
        size = size_of(library.folder)
        tidy(library)
        drop_unused(library)  # first, so that nothing is rewritten only to be deleted
        erase_dead(library)
        drop_unused(library)
    print(f"{freed_in_words(library, size)}.")


def erase_dead(library: Library) -> None:
    """Leave nothing of the videos that no path points to, and bring the indexes up to date."""
    settings, before = read_settings(library), library.state
    indexes = [found[0] for found in map(library.find, (SHOTS, SEARCH, COPIES)) if found]
    has_dead = library.catalogue.has_dead()
    erase_dead_videos(library)
    library.refresh()
    if has_dead or library.state != before:
        drop_answers(library)
        erase_dead_text(library)
        indexes += use_text(library, settings, ["subtitles"]) if library.uses(PASSAGES) else []
        build_missing(library, indexes, settings.model_dump() | {"runs": None}, usable_cores())
        drop_dead(library)
    drop_replaced(library)


def freed_in_words(library: Library, size_before: int) -> str:
    size = size_of(library.folder)
    return f"{max(size_before - size, 0) / 1e6:,.1f} MB freed, {size / 1e6:,.1f} MB in use"
