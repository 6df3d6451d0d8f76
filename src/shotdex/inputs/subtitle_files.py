"""Find the timed blocks of SRT, WebVTT and SubStation files, and take the markup out of their text.

pysubs2 reads SubStation. Its readers of the other two change or lose text of files as people make
them, such as a backslash, a last line of digits or a time without hours.
"""

import re
import unicodedata
import warnings
from itertools import pairwise
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.text import Warn, place, unescape

# When some text appears, when it goes, and the text, in lines.
Event = tuple[float, float, str]

_TIME = r"(-?) ?(?:(\d{1,4}): ?)?(\d{1,4}): ?(\d\d?)(?: ?[.,:;] ?(\d{1,9}))?"
# Word processors change an arrow. A bare dash is one only before a full time, unlike 10:30 - 11:00.
_ARROW = r"[-\u2013\u2014 ]*+>|\u2192|[-\u2013](?= ?\d+:\d+:\d+[.,])"
_SETTINGS = r"(?:\s*+[A-Za-z]\w*+[:=]\S++)*+"  # such as align:start or X1:40
_TIMING = re.compile(rf"(?:\d+\s+)??{_TIME}\s*+(?:{_ARROW})\s*{_TIME}(?!\d){_SETTINGS}(.*)")
_BROKEN_TIMING = re.compile(r"\S{0,9}\d:\d\S{0,12} ?-+>(?!.*\s[^\W\d]+(\s|$))|[\d.,]{7,} ?-+>")
_DIRECTION_MARKS = re.compile("[\u200b-\u200f\u202a-\u202e\u2066-\u2069]")
_NO_CUE = re.compile(r"(WEBVTT|NOTE)(\s|$)|(STYLE|REGION)$")
_SUBSTATION = re.compile(r"^(\[Script Info\]|Dialogue: ?(Marked=)?\d+, ?\d+:)", re.MULTILINE)

_TAGS = {"i", "b", "u", "s", "c", "v", "br", "font", "span", "lang", "ruby", "rt", "em", "strong"}
_TAG = re.compile(r"< ?(/?) ?([a-zA-Z]\w*+)((?:\.[\w-]++)*+)(\s[^<>\n]*+)?/?>|<\d[\d:.]{7,}>")
_SRT_OVERRIDE = re.compile(r"\{(?:\\|[yYcCfFsS]:(?! ))[^{}\n]*\}")
_OVERRIDE = re.compile(r"\{[^{}]*\}")
_DRAWING = re.compile(
    r"\{[^{}]*?\\p[1-9][^{}]*+\}(?:\s++|\{(?![^{}]*\\p0)[^{}]*+\}|[-.\dmnlbspc]++\b)*+"
)
# A drive, or a backslash that is neither a break nor a space of SubStation.
_PATH = re.compile(r"\b[A-Za-z]:\\|\\[^Nh]|(?<!\S)\\h[a-z]|\\New\b")
_FIELDS_BEFORE_TEXT = 8


def subtitle_events(text: str, path: Path, warn: Warn) -> list[Event]:
    """The format is told by the text, as such files are often misnamed."""
    if _SUBSTATION.search(text):
        return _substation_events(text, path)
    is_vtt = text.lstrip().startswith("WEBVTT") or path.suffix.lower() == ".vtt"
    lines = [line.strip() for line in text.split("\n")]
    timings = {n: found for n, line in enumerate(lines) if (found := _timing(line))}
    if not timings and _without_notes("", lines):
        raise UserError(f"{path} has no timed lines; give plain text in a table of file and text")
    for n, line in enumerate(lines):
        if n not in timings and _BROKEN_TIMING.match(line):
            warn(
                f"{place(path, n + 1)}: {line[:60]!r} is no timing, so its cue joins the one above"
            )
            lines[n] = ""

    top = min(timings, default=0)
    above_first = [line for line in lines[:top] if line]
    is_numbered = bool(above_first) and above_first[-1].isdecimal()
    is_named = bool(_without_notes("", lines[:top]))
    events = []
    for first, after in pairwise([*timings, len(lines)]):
        body = lines[first + 1 : after]
        if after in timings:
            # A lone line is this cue's text, unless the first cue has a name.
            may_be_named = is_vtt and (is_named or sum(map(bool, body)) > 1)
            body = _without_next_name(body, may_be_named, is_numbered)
        times = timings[first].groups("")
        words = "\n".join(_without_notes(lines[first], body) if is_vtt else [times[10], *body])
        events.append((_seconds(*times[:5]), _seconds(*times[5:10]), plain_text(words)))
    return events


def _timing(line: str) -> re.Match[str] | None:
    """Text may follow it on its line, but `10:30 --> 11:00 is lunch` is text."""
    if not line.isascii():
        line = unicodedata.normalize("NFKC", _DIRECTION_MARKS.sub("", line))
    found = _TIMING.match(line.replace("&gt;", ">", 1))
    return found if found and (found[10] or not found[11].strip()) else None


def plain_text(marked_up: str) -> str:
    """Of SRT or WebVTT, where a bracket or a backslash is text unless it makes known markup."""
    closed = {name.lower() for closes, name, *_ in _TAG.findall(marked_up) if closes}

    def replace(tag: re.Match[str]) -> str:
        name, words = (tag[2] or "c").lower(), (tag[4] or "").strip(" /")
        is_known = name in _TAGS and (not words or "=" in words or name in ("v", "lang"))
        return "\n" * (name == "br") if is_known or name in closed else tag[0]

    text = _SRT_OVERRIDE.sub("", _DRAWING.sub("", _TAG.sub(replace, marked_up)))
    if not _PATH.search(text):  # converters leave SubStation's breaks and spaces in
        text = text.replace("\\h", " ").replace("\\N", "\n")
    return unescape(text)


def substation_text(packet: str) -> str:
    """Of a line as Matroska stores it and FFmpeg decodes it."""
    return _without_overrides(packet.split(",", _FIELDS_BEFORE_TEXT)[-1])


def _without_overrides(marked_up: str) -> str:
    text = _OVERRIDE.sub("", _DRAWING.sub("", marked_up))
    return unescape(re.sub(r"\\[nN]", "\n", text).replace("\\h", " "))


def _substation_events(text: str, path: Path) -> list[Event]:
    import pysubs2

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are dropped anyway
            kind = "ssa" if "[V4 Styles]" in text else "ass"
            events = pysubs2.SSAFile.from_string(text, kind).events
    except (pysubs2.Pysubs2Error, ValueError, IndexError) as error:
        raise UserError(f"{path} is not a readable subtitle file: {error}") from None
    shown = (event for event in events if not event.is_comment)
    return [(e.start / 1000, e.end / 1000, _without_overrides(e.text)) for e in shown]


def _seconds(sign: str, hours: str, minutes: str, seconds: str, fraction: str) -> float:
    whole = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
    return 0.0 if sign else float(f"{whole}.{fraction[:3]}")


def _without_next_name(body: list[str], may_be_named: bool, is_numbered: bool) -> list[str]:
    """A cue's number, or in WebVTT any name, stands above its timing."""
    last = max((n for n, line in enumerate(body) if line), default=0)
    touches, is_apart = last == len(body) - 1, last > 0 and not body[last - 1]
    is_number = bool(body) and body[last].isdecimal()
    is_name = may_be_named and touches and is_apart
    return body[:last] if is_name or (is_number and touches + is_apart + is_numbered > 1) else body


def _without_notes(before: str, lines: list[str]) -> list[str]:
    """WebVTT's blocks that are no cue lie between empty lines."""
    kept, is_note = [], False
    for above, line in pairwise([before, *lines]):
        is_note = is_note if above else bool(_NO_CUE.match(line))
        if line and not is_note:
            kept.append(line)
    return kept
