"""Erase what `remove` or `clean` has let go of. Any later writing command finishes the job."""

from shotdex.cli.building import build_missing
from shotdex.cli.named_run import read_settings
from shotdex.library.library import Library
from shotdex.library.merging import erase_dead_videos
from shotdex.library.reclaim import drop_answers, drop_dead
from shotdex.library.stages import COPIES, PASSAGES, SEARCH, SHOTS
from shotdex.library.store import size_of
from shotdex.machine import usable_cores
from shotdex.text.erasing import TextErasure
from shotdex.text.planning import drop_replaced, use_text


def erase_dead(library: Library) -> None:
    """The indexes are replaced before any is deleted, so queries are answered throughout."""
    library.refresh()
    settings, before = read_settings(library), library.state
    indexes = [found[0] for found in map(library.find, (SHOTS, SEARCH, COPIES)) if found]
    erase_dead_videos(library)
    library.refresh()
    text = TextErasure(library, settings)
    if library.catalogue.has_dead() or library.state != before or text.shards:
        drop_answers(library)
        text.rewrite()
        if library.uses(PASSAGES):
            indexes += use_text(library, settings, parts=())[:2]
        build_missing(library, indexes, settings.model_dump() | {"runs": None}, usable_cores())
        drop_replaced(library)
        text.discard()
        drop_dead(library)


def freed_in_words(library: Library, size_before: int) -> str:
    size = size_of(library.folder)
    return f"{max(size_before - size, 0) / 1e6:,.1f} MB freed, {size / 1e6:,.1f} MB in use"
