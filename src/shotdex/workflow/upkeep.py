"""Get a library ready for the workflow, text and all, whichever command starts it."""

from collections.abc import Collection

from shotdex.library import update
from shotdex.library.artifacts import Artifact
from shotdex.library.library import Library
from shotdex.library.recipes import TEXT_PARTS
from shotdex.library.settings import LibrarySettings
from shotdex.library.status import absence_in_words
from shotdex.terminal import first_lines, note
from shotdex.text.merging import SALVAGERS
from shotdex.text.planning import drop_replaced, use_text
from shotdex.text.sidecars import scan_sidecars


def tidy(library: Library, thorough: bool = False) -> None:
    update.tidy(library, thorough, SALVAGERS)
    drop_replaced(library)


def note_sidecars(library: Library, settings: LibrarySettings) -> None:
    """Scan them, and say which could not be used."""
    for line in first_lines(scan_sidecars(library, settings.text.catalogue)):
        note(f"text left out: {line}")


def text_to_build(
    library: Library, settings: LibrarySettings, parts: Collection[str] = TEXT_PARTS
) -> list[Artifact]:
    """Says which videos' text has to wait for a drive."""
    plan, lines = use_text(library, settings, parts), []
    for video in plan.waiting:
        for record in library.catalogue.files_of(video):
            if record.state == "missing":
                lines.append(
                    f"some text has to wait for {record.location}: {absence_in_words(record)}"
                )
    for line in first_lines(sorted(lines)):
        note(line)
    return [plan.passages, plan.search_index]
