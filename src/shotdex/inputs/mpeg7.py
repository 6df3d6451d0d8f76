"""Read the shots of NIST's MPEG-7 master shot reference."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from shotdex.inputs.text import is_whole, mistake
from shotdex.inputs.xml import attribute, line_of, parse_xml

_POINT = re.compile(r"[-\d]*T(\d+):(\d+):(\d+)(?::(\d+)F([1-9]\d*))?")
_DURATION = re.compile(r"PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?(?:(\d+)N([1-9]\d*)F)?")


def mpeg7_shots(text: str, path: Path) -> Iterator[tuple[int, str | None, str, float, float]]:
    """The line, video file (if given), id, start and end of each shot, without its subshots."""
    # Some files of 2010 lack the first character of this tag.
    root = parse_xml(re.sub(r"(?<!<)/Description>", "</Description>", text), path)
    for video in root.iter("Video"):
        address = video.findtext(".//MediaUri", "").strip()
        file = re.split(r"[/\\]", address)[-1] or None
        for segment in video.findall("TemporalDecomposition/VideoSegment"):
            start = _seconds(segment, "MediaTimePoint", _POINT, path)
            end = start + _seconds(segment, "MediaDuration", _DURATION, path)
            shot = attribute(segment, "id", path)
            # Rounded, so that a shot ends exactly where the next one starts.
            yield line_of(segment), file, shot, round(start, 6), round(end, 6)


def _seconds(segment: Element, tag: str, pattern: re.Pattern[str], path: Path) -> float:
    text = segment.findtext(f"MediaTime/{tag}", "").strip()
    match = pattern.fullmatch(text)
    if match is None or not all(map(is_whole, match.groups("0"))):
        raise mistake(path, line_of(segment), f"the shot's {tag} {text!r} is not an MPEG-7 time")
    hours, minutes, seconds, fractions, per_second = map(int, match.groups("0"))
    return hours * 3600 + minutes * 60 + seconds + fractions / (per_second or 1)
