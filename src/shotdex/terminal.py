"""Tell the user something, in text that cannot steer their terminal."""

import sys
from collections.abc import Sequence

_LINES_SHOWN = 20


def note(message: str) -> None:
    """On standard error, so that it does not disturb the rows on standard output."""
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """Escape control characters, which a file's name or content may hold."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def first_lines(lines: Sequence[str], where_else: str = "") -> list[str]:
    """As many as fit on a screen, and a count of the rest."""
    rest = len(lines) - _LINES_SHOWN
    return [*lines[:_LINES_SHOWN], *[f"and {rest} more{where_else}"] * (rest > 0)]


def clock_time(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
