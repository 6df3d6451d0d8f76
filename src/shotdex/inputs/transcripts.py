"""Read given transcripts: a table, a subtitle file, or a folder of subtitle files."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from shotdex.inputs.limits import CORPUS, SUBTITLES
from shotdex.inputs.subtitle_files import Event, subtitle_events
from shotdex.inputs.tables import FILE, SPAN, Columns, parse_table
from shotdex.inputs.text import Warn, files_under, note_once, read_text
from shotdex.inputs.unknown_columns import check_times

SUBTITLE_FORMATS = (".srt", ".vtt", ".ass", ".ssa")

_COLUMNS: Columns = {**FILE, **SPAN, "text": ("transcript", "words", "speech", "caption")}
_ROLLING_LINES, _TOUCHING_SECONDS = 4, 0.002
_LANGUAGE = re.compile(r"\.(?:[a-z]{2}(?:[-_][A-Za-z]{2,4})?|eng)$")


@dataclass(frozen=True, slots=True)
class Cue:
    """Words spoken between two times in seconds, or anywhere in the file if there are none."""

    text: str
    start: float | None = None
    end: float | None = None


def read_transcripts(path: Path) -> dict[str, list[Cue]]:
    """The cues of each video, under the table's name for it or the subtitle file's.

    `news/a.en.srt` in a folder names the video `news/a`.
    """
    path = Path(path)
    transcripts: dict[str, list[Cue]] = {}
    if path.is_dir() or path.suffix.lower() in SUBTITLE_FORMATS:
        for name, file in files_under(path, SUBTITLE_FORMATS):
            video = _LANGUAGE.sub("", name.removesuffix(file.suffix))
            transcripts.setdefault(video, []).extend(read_subtitles(file))
    else:
        check_times(rows := parse_table(read_text(path, CORPUS), path, _COLUMNS, ("file", "text")))
        for row in rows:
            cues = transcripts.setdefault(row.text("file"), [])
            if words := row.cells["text"].split():
                cues.append(Cue(" ".join(words), *row.span()))
    return {
        video: sorted(dict.fromkeys(cues), key=lambda cue: cue.start or 0)
        for video, cues in transcripts.items()
    }


def read_subtitles(path: Path, warn: Warn = note_once) -> list[Cue]:
    """The cues of an SRT, WebVTT or SubStation file, without markup."""
    return cues_of_events(subtitle_events(read_text(path, SUBTITLES, warn), path, warn))


def cues_of_events(events: Iterable[Event]) -> list[Cue]:
    """Without the lines that rolling captions repeat."""
    shown = [
        (
            start,
            max(start, end),
            [" ".join(line.split()) for line in text.split("\n") if line.strip()],
        )
        for start, end, text in events
    ]
    repeats = [0] + [
        _repeated_lines(before[2], lines) if abs(start - before[1]) < _TOUCHING_SECONDS else 0
        for before, (start, _, lines) in pairwise(shown)
    ]
    # In captions that never roll up to a second line, a line said twice stands twice.
    rolls = any(repeat and len(e[2]) > 1 for repeat, e in zip(repeats, shown, strict=False))
    return [
        Cue(words, start, end)
        for repeat, (start, end, lines) in zip(repeats, shown, strict=False)
        if (words := " ".join(lines[repeat * rolls :]))
    ]


def cues_within(cues: Sequence[Cue], duration: float, where: object, warn: Warn) -> list[Cue]:
    """Those that begin before a video ends, cut off at its end."""
    within = [
        cue if (cue.end or 0) <= duration else Cue(cue.text, cue.start, duration)
        for cue in cues
        if cue.start is None or cue.start < duration
    ]
    if late := len(cues) - len(within):
        count = f"{late} of {len(cues)} cues"
        warn(f"{where}: {count} begin after the video ends at {duration:g} s, and are left out")
    return within


def write_subtitles(cues: Iterable[Cue], subtitle_format: str) -> str:
    """Timed cues as the text of an "srt" or "vtt" file."""
    from pysubs2.formats.subrip import SubripFormat

    blocks = ["WEBVTT\n"] if subtitle_format == "vtt" else []
    for number, cue in enumerate(cues, 1):
        times = (SubripFormat.ms_to_timestamp(round(1000 * (t or 0))) for t in (cue.start, cue.end))
        timing, text = " --> ".join(times), cue.text.replace("-->", "->")
        if subtitle_format == "vtt":
            timing, text = timing.replace(",", "."), html.escape(text, quote=False)
        blocks.append(f"{number}\n{timing}\n{text}\n")
    return "\n".join(blocks)


def _repeated_lines(before: list[str], lines: list[str]) -> int:
    """How many of its first lines were the last of the cue before."""
    most = min(len(before), len(lines), _ROLLING_LINES)
    return next((count for count in range(most, 0, -1) if lines[:count] == before[-count:]), 0)
