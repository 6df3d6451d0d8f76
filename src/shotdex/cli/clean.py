"""`shotdex clean`: reclaim the space of what the library no longer uses."""

import argparse

from shotdex.cli.erasing import erase_dead, freed_in_words
from shotdex.cli.named_run import read_settings
from shotdex.cli.options import add_library_option
from shotdex.library.library import Library
from shotdex.library.recipes import PARTS
from shotdex.library.reclaim import drop_unused
from shotdex.library.store import size_of
from shotdex.library.update import lock
from shotdex.text.planning import plan_text
from shotdex.workflow.upkeep import tidy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Missing videos stay, since their drive may only be unplugged."
    add_library_option(parser)


def run(args: argparse.Namespace) -> None:
    library = Library(args.library)
    with lock(library):
        size = size_of(library.folder)
        tidy(library)
        with library.catalogue.transaction():
            library.catalogue.release_earlier_contents()
        _drop_unused(library)  # first, so that nothing is rewritten only to be deleted
        erase_dead(library)
        _drop_unused(library)
    print(f"{freed_in_words(library, size)}.")


def _drop_unused(library: Library) -> None:
    """What the settings call for is spared even if the note of what is in use was lost."""
    settings = read_settings(library)
    wanted = [recipe(settings) for recipe in PARTS.values()]
    drop_unused(library, [*wanted, plan_text(library, settings, ["screen-text"]).search_index])
