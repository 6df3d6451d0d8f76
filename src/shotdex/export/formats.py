"""The export formats, and the one function that the command and the web page both call."""

import pkgutil
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal, NamedTuple

from shotdex.errors import UserError, require_package
from shotdex.export.rows import Hit
from shotdex.library.identity import membership
from shotdex.library.library import Library
from shotdex.storage import atomic

if TYPE_CHECKING:
    from shotdex.export.cuts import Cut


class Format(NamedTuple):
    """`writer` is imported when needed, and takes the cuts, a path and a title.

    Only a format that `is_paired` shows a copy's two sides at once; others get them in turn.
    """

    suffixes: tuple[str, ...]
    writer: str
    summary: str
    is_paired: bool = False


FORMATS = {
    "csv": Format((".csv",), "lists:write_table", "Table with time codes (CSV)", True),
    "otio": Format((".otio",), "timelines:write_otio", "OpenTimelineIO"),
    "edl": Format((".edl",), "edl:write_edl", "EDL (CMX 3600)"),
    "fcpxml": Format((".fcpxml",), "fcpxml:write_fcpxml", "FCPXML"),
    "chapters": Format((".txt",), "lists:write_chapters", "Chapters for mkvmerge"),
    "ffmetadata": Format((".ffmetadata",), "lists:write_ffmetadata", "Chapters for FFmpeg"),
    "clips": Format((".zip", ""), "movies:write_clips", "Separate clips"),
    "reel": Format((".mp4",), "movies:write_reel", "One joined reel"),
    "sheet": Format((".jpg", ".jpeg", ".png"), "movies:write_sheet", "Contact sheet"),
}
# For the rows of `shotdex copies` alone.
SIDE_BY_SIDE = "side-by-side"
ALL_FORMATS = FORMATS | {
    SIDE_BY_SIDE: Format((".mp4",), "side_by_side:write_side_by_side", "Side by side", True)
}

Side = Literal["both", "query", "library"]


def format_for(path: Path) -> str:
    for name, known in FORMATS.items():
        if path.suffix.lower() in known.suffixes:
            return name
    raise UserError(f"{path.name} does not tell the format: add --as {'|'.join(FORMATS)}")


def refuse_footage(output: Path, used: Iterable[Path], library: Library | None) -> None:
    """Whatever the user allows, no file that is exported or indexed is replaced, by any name."""
    if not output.exists():
        return
    if any(path.exists() and output.samefile(path) for path in used):
        raise UserError(f"{output} is one of the videos being exported; choose another name")
    if library and membership(library.catalogue.files())(output):
        raise UserError(f"{output} is a file of the library; choose another name")


def export(
    hits: Sequence[Hit],
    name: str,
    output: Path,
    library: Library | None = None,
    pad: float = 0.0,
    drop_frame: bool = False,
    side: Side = "both",
) -> list[str]:
    """Write the hits in the format `name`, and return what the user should be told."""
    from shotdex.export.cuts import cuts_of, one_line, sides_of

    if not hits:
        raise UserError("there are no hits to export")
    if name == "otio":
        require_package("opentimelineio", "exporting as OTIO")
    queries = [hit.copied.query for hit in hits if hit.copied]
    refuse_footage(output, {*queries, *(hit.video for hit in hits)}, library)
    cuts = cuts_of([_one_side(hit, side) for hit in hits], library, pad, drop_frame)
    if name == SIDE_BY_SIDE and not all(cut.copied for cut in cuts):
        raise UserError("a side-by-side video needs both sides of the rows of `shotdex copies`")
    notes, title = _notes(sides_of(cuts), name), one_line(output.stem)
    cuts = cuts if ALL_FORMATS[name].is_paired else sides_of(cuts)
    write = pkgutil.resolve_name(f"shotdex.export.{ALL_FORMATS[name].writer}")
    if name == "clips" and output.is_dir():  # kept, as it may be the shell's own folder or a drive
        with TemporaryDirectory(prefix=".", dir=output) as folder:
            write(cuts, clips := Path(folder, "clips"), title)
            for clip in list(clips.iterdir()):
                clip.rename(output / clip.name)
        return notes
    with atomic(output) as scratch:
        if name == "clips" and output.suffix.lower() == ".zip":
            with TemporaryDirectory(dir=output.parent) as folder:
                write(cuts, clips := Path(folder, "clips"), title)
                Path(shutil.make_archive(str(clips), "zip", clips)).replace(scratch)
        else:
            write(cuts, scratch, title)
    return notes


def _one_side(hit: Hit, side: Side) -> Hit:
    if side == "both" or not (copied := hit.copied):
        return hit
    query = Hit(copied.query, copied.query_start, copied.query_end, hit.label)
    return query if side == "query" else hit._replace(copied=None)


def _notes(cuts: "Sequence[Cut]", name: str) -> list[str]:
    from shotdex.export.cuts import is_uniform
    from shotdex.media.extent import SHORTFALL_SECONDS

    notes, paths = [], {cut.source.path for cut in cuts}
    for query in dict.fromkeys(cut.copied.query for cut in cuts if cut.copied and not cut.query):
        if name == SIDE_BY_SIDE:
            raise UserError(f"cannot show {query}: it is not there, or cannot be read")
        lost = "its time codes are" if ALL_FORMATS[name].is_paired else "its side is"
        notes.append(f"{query} is not there or cannot be read, so {lost} left out.")
    if missing := sorted({cut.source.path for cut in cuts if cut.source.stored}):
        gone = f"{missing[0]}{f' and {len(missing) - 1} more' if missing[1:] else ''}"
        if name in ("clips", "reel", SIDE_BY_SIDE):
            raise UserError(
                f"cannot cut {gone}: not there, or changed since it was indexed; "
                "is the drive plugged in?"
            )
        notes.append(f"Missing: {gone}. Time codes count from zero, not from any embedded one.")
    for source in {cut.source.path: cut.source for cut in cuts}.values():
        if source.clock.problem:
            start = source.clock.time_code(source.clock.first)
            notes.append(f"{source.path} {source.clock.problem}, so it is counted from {start}.")
        if source.info.duration - source.duration > SHORTFALL_SECONDS:
            held = f"{source.duration:.1f} of the {source.info.duration:.1f} seconds that it claims"
            notes.append(f"{source.path} holds {held}; nothing later is exported.")
    if name == "edl" and not is_uniform(cuts):
        notes.append("An EDL has one frame rate, so some cuts are rounded; OTIO keeps them all.")
    if name in ("chapters", "ffmetadata") and len(paths) > 1:
        notes.append("The hits are from several videos, so the chapters are those of their reel.")
    return notes
