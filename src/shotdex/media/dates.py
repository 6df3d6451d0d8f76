"""Read a recording date in any of the forms that tags have, and tell a real one from a filler."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_DATE = re.compile(
    r"(\d{4})(?:\D?(\d\d)(?:\D?(\d\d)"
    r"(?:[T ](\d\d)\D?(\d\d)(?:[^\d+Z]?(\d\d))?(?:[.,]\d+)? ?(Z|UTC|[+-]\d\d:?(?:\d\d)?)?)?)?)?"
)
# What a count of zero means to QuickTime, Unix, FAT and Matroska, and where unset clocks start.
_ZERO_DATES = [datetime(year, 1, 1) for year in (1904, 1970, 1980, 2000, 2001)]
_WIDEST_ZONE, _FIRST_YEAR = timedelta(hours=14), 1826


def best_date(texts: Iterable[str]) -> str:
    """The first that is credible, unless it is a bare year or month that a later one lies in."""
    dates = list(filter(None, map(iso_date, texts)))
    if dates and len(dates[0]) < len("YYYY-MM-DD"):
        return max((date for date in dates if date.startswith(dates[0])), key=len)
    return dates[0] if dates else ""


def iso_date(text: str) -> str:
    """As exact as the text is. Empty for no date, one that stands for none, or a future one."""
    with suppress(ValueError):  # as Flash and AVI have it
        text = datetime.strptime(text.strip(), "%a %b %d %H:%M:%S %Y").isoformat()
    if not (found := _DATE.match(text := text.strip())) or text[found.end() :][:1].isdigit():
        return ""
    *fields, zone = found.groups()
    year, month, day, hour, minute, second = fields
    try:
        day_part = f"{year}-{month or '01'}-{day or '01'}"
        time_part = f"{hour or '00'}:{minute or '00'}:{second or '00'}"
        when = datetime.fromisoformat(f"{day_part}T{time_part}{(zone or '').replace('UTC', 'Z')}")
    except ValueError:
        return ""
    local, now = when.replace(tzinfo=None), datetime.now(UTC).replace(tzinfo=None)
    if local.year < _FIRST_YEAR or local > now + _WIDEST_ZONE or (day and _is_zero(local)):
        return ""
    return when.isoformat() if hour else "-".join(filter(None, fields))


def _is_zero(local: datetime) -> bool:
    """In any time zone. People did film on the later of these nights, so those must be exact."""
    return any(
        abs(local - zero) <= _WIDEST_ZONE
        and (zero.year < 2000 or local.minute == local.second == 0)
        for zero in _ZERO_DATES
    )
