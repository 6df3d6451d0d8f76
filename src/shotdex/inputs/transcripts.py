"""Read given transcripts: a table, a subtitle file, or a folder of subtitle files."""

import html
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.tables import FILE, SPAN, Columns, parse_table
from shotdex.inputs.text import files_under, read_text

SUBTITLE_FORMATS = {".srt": "srt", ".vtt": "vtt", ".ass": "ass", ".ssa": "ssa"}

_COLUMNS: Columns = {**FILE, **SPAN, "text": ("transcript", "words", "speech", "caption")}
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
        for name, file in files_under(path, tuple(SUBTITLE_FORMATS)):
            video = _LANGUAGE.sub("", name.removesuffix(file.suffix))
            transcripts.setdefault(video, []).extend(read_subtitles(file))
    else:
        for row in parse_table(read_text(path), path, _COLUMNS, ("file", "text")):
            cues = transcripts.setdefault(row.text("file"), [])
            if words := row.cells["text"].split():
                cues.append(Cue(" ".join(words), *row.span()))
    return {
        video: sorted(dict.fromkeys(cues), key=lambda cue: cue.start or 0)
        for video, cues in transcripts.items()
    }


def read_subtitles(path: Path) -> list[Cue]:
    """The cues of an SRT, WebVTT or SubStation file, without markup."""
    import pysubs2

    text, subtitle_format = read_text(path), SUBTITLE_FORMATS[path.suffix.lower()]
    source = _only_cues(text) if subtitle_format == "vtt" else text
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are dropped anyway
            events = pysubs2.SSAFile.from_string(source, format_=subtitle_format).events
    except (pysubs2.Pysubs2Error, ValueError, IndexError) as error:
        raise UserError(f"{path} is not a readable subtitle file: {error}") from None
    if not events and text.strip() and not text.lstrip().startswith(("WEBVTT", "[Script Info]")):
        raise UserError(f"{path} has no timed lines; give plain text in a table of file and text")

    cues = []
    last_line, last_end = "", None
    for event in events:
        if event.is_comment or event.is_drawing:
            continue
        shown = (" ".join(html.unescape(line).split()) for line in event.plaintext.split("\n"))
        lines = [line for line in shown if line]
        # Rolling captions repeat the line before them.
        rolled = subtitle_format == "vtt" and event.start == last_end and lines[:1] == [last_line]
        if words := " ".join(lines[1:] if rolled else lines):
            cues.append(Cue(words, event.start / 1000, event.end / 1000))
        last_line, last_end = lines[-1] if lines else "", event.end
    return cues


def _only_cues(text: str) -> str:
    """WebVTT without the notes, cue names and word times that pysubs2 would take for speech."""
    cues = re.findall(r"^.*\d[ \t]+-->[ \t]+\d.*(?:\n(?!.*-->).+)*", text, re.MULTILINE)
    return re.sub(r"<\d[\d:.]*>", "", "\n\n".join(cues))
