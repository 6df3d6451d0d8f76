"""Times as people and NIST write them."""

import re
import unicodedata

from shotdex.inputs.limits import LATEST_SECONDS

_NUMBER = r"\d+(?:[.,]\d*)?(?:[eE][-+]?\d\d?)?|[.,]\d+"
_GROUPED = re.compile(r"\d{1,3}([,. '])\d{3}(?!\1)[.,]\d+")  # both marks, so neither is in doubt
_CLOCK = re.compile(rf"(?:(\d+):)?(\d+):({_NUMBER})")
_UNITS = re.compile(rf"(?:(\d+) *h)? *(?:(\d+) *m(?:in)?)? *(?:({_NUMBER}) *(?:s|sec)?)?", re.I)
_LONGEST = 40

TIME_CODE = re.compile(r"(\d\d?)[:;](\d\d)[:;](\d\d)[:;](\d{2,3})")


def parse_seconds(text: str, in_milliseconds: bool = False) -> float:
    """Read `62.5`, `62,5`, `1:02.5`, `00:01:02,500` or `01m02.500s`; else raise ValueError.

    `in_milliseconds` is for a bare number.
    """
    text = unicodedata.normalize("NFKC", text).strip()
    if len(text) > _LONGEST:
        raise ValueError(f"{text[:_LONGEST]!r}... is too long for a time")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    match = _CLOCK.fullmatch(text) or _UNITS.fullmatch(text)
    if not text or match is None:
        raise ValueError(f"{text!r} is not a time; write seconds (62.5) or h:mm:ss (0:01:02.5)")
    hours, minutes, seconds = match.groups("0")
    time = int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))
    if in_milliseconds and re.fullmatch(_NUMBER, text):
        time /= 1000
    if time > LATEST_SECONDS:
        raise ValueError(f"{text!r} is past the limit of {LATEST_SECONDS:,} seconds")
    return time
