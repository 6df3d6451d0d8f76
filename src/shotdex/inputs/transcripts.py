"""Read given transcripts: a table, a subtitle file, or a folder of subtitle files."""

import html
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.limits import CORPUS, SUBTITLES
from shotdex.inputs.tables import FILE, SPAN, Columns, parse_table
from shotdex.inputs.text import decode, files_under, read_bytes, read_text, unescape

SUBTITLE_FORMATS = {".srt": "srt", ".vtt": "vtt", ".ass": "ass", ".ssa": "ssa"}

_COLUMNS: Columns = {**FILE, **SPAN, "text": ("transcript", "words", "speech", "caption")}
_OTHER_SCRIPTS = ("cp1251", "cp1253", "cp1256", "gb18030", "big5", "shift_jis", "euc_kr")
_ENOUGH_TO_TELL = 4000
_TIME = re.compile(r"(?<!\d)(\d+(?::\d+){1,2})(?:[.,](\d{1,3})\d*)?")
# pysubs2's own patterns for these take quadratic time on brackets that never close.
_HTML_TAG = re.compile(r"< ?/? ?[a-zA-Z][^<>\n]*>")
_OVERRIDE = re.compile(r"\{[^{}]*\}")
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
        for row in parse_table(read_text(path, CORPUS), path, _COLUMNS, ("file", "text")):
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

    data, subtitle_format = read_bytes(path, SUBTITLES), SUBTITLE_FORMATS[path.suffix.lower()]
    text = decode(data, path, _OTHER_SCRIPTS if len(data) > _ENOUGH_TO_TELL else ())
    source = _with_milliseconds(_only_cues(text) if subtitle_format == "vtt" else text)
    if subtitle_format in ("srt", "vtt"):
        source = re.sub(r"\n{3,}", "\n\n", _HTML_TAG.sub("", source))
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are dropped anyway
            events = pysubs2.SSAFile.from_string(
                source, subtitle_format, keep_html_tags=True
            ).events
    except (pysubs2.Pysubs2Error, ValueError, IndexError) as error:
        raise UserError(f"{path} is not a readable subtitle file: {error}") from None
    if not events and text.strip() and not text.lstrip().startswith(("WEBVTT", "[Script Info]")):
        raise UserError(f"{path} has no timed lines; give plain text in a table of file and text")

    shown = [(e.start / 1000, e.end / 1000, e.text) for e in events if not e.is_comment]
    return cues_of_events(shown)


def cues_of_events(events: Iterable[tuple[float, float, str]]) -> list[Cue]:
    """Cues for (start, end, text in SubStation's markup), without rolling captions' repeats."""
    shown = [(start, end, _lines(text)) for start, end, text in events]
    repeats = [False] + [
        start == before[1] and bool(lines) and lines[:1] == before[2][-1:]
        for before, (start, _, lines) in pairwise(shown)
    ]
    # In captions that never roll up to a second line, a line said twice stands twice.
    rolls = any(repeat and len(e[2]) > 1 for repeat, e in zip(repeats, shown, strict=False))
    return [
        Cue(words, start, end)
        for repeat, (start, end, lines) in zip(repeats, shown, strict=False)
        if (words := " ".join(lines[rolls and repeat :]))
    ]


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


def _lines(marked_up: str) -> list[str]:
    if re.search(r"\\p[1-9]", marked_up):  # a drawing
        return []
    lines = re.split(r"\\[nN]|\n", _OVERRIDE.sub("", marked_up).replace("\\h", " "))
    return [words for line in lines if (words := " ".join(unescape(line).split()))]


def _with_milliseconds(text: str) -> str:
    """Times as typed by hand, 00:01:39 or 00:01:41.04, which pysubs2 would drop or misread."""

    def complete(time: re.Match[str]) -> str:
        return f"{time[1]}.{time[2] or '':0<3}"

    return re.sub(r"(?m)^[\d:., \t]+-->[\d:., \t]+", lambda t: _TIME.sub(complete, t[0]), text)


def _only_cues(text: str) -> str:
    """WebVTT without the notes, cue names and word times that pysubs2 would take for speech."""
    cues = re.findall(r"^.*\d[ \t]+-->[ \t]+\d.*(?:\n(?!.*-->).+)*", text, re.MULTILINE)
    return re.sub(r"<\d[\d:.]*>", "", "\n\n".join(cues))
