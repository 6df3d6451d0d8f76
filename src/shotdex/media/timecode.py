"""SMPTE time codes: labels for frames, counted at a whole number a second."""

import re
from typing import NamedTuple

_TEXT = re.compile(r"(\d{1,2})[:;.]([0-5]\d)[:;.]([0-5]\d)([:;.,])(\d{1,3})", re.ASCII)
_DROPPING_BASE = 30


class TimeCode(NamedTuple):
    """`base` is how many frames make its second, or zero if that is not known."""

    hours: int = 0
    minutes: int = 0
    seconds: int = 0
    frames: int = 0
    base: int = 0
    drop_frame: bool = False

    def __str__(self) -> str:
        clock = f"{self.hours:02}:{self.minutes:02}:{self.seconds:02}"
        return f"{clock}{':;'[self.drop_frame]}{self.frames:02}"

    @property
    def label(self) -> tuple[int, int, int, int]:
        return self.hours, self.minutes, self.seconds, self.frames

    @property
    def number(self) -> int:
        """The count of frames since 00:00:00:00."""
        minutes = 60 * self.hours + self.minutes
        labels = (60 * minutes + self.seconds) * self.base + self.frames
        return labels - _dropped(self.base, self.drop_frame) * (minutes - minutes // 10)

    def at(self, base: int, drop_frame: bool, round_up: bool = False) -> "TimeCode":
        """The same hours, minutes and seconds, and the same part of a second, at another rate."""
        frames, rest = divmod(self.frames * base, self.base or base)
        frames += round_up and rest > 0
        drop_frame = drop_frame and can_drop(base)
        if self.seconds == 0 and self.minutes % 10:
            frames = max(frames, _dropped(base, drop_frame))
        return self._replace(frames=frames, base=base, drop_frame=drop_frame)


def can_drop(base: int) -> bool:
    return base % _DROPPING_BASE == 0


def time_code_of(count: int, base: int, drop_frame: bool) -> TimeCode:
    """The inverse of `TimeCode.number`. It starts again after 24 hours."""
    dropped = _dropped(base, drop_frame)
    tens, rest = divmod(count, 600 * base - 9 * dropped)
    count += dropped * (9 * tens + max(rest - dropped, 0) // (60 * base - dropped))
    seconds, frames = divmod(count, base)
    clock = seconds // 3600 % 24, seconds // 60 % 60, seconds % 60
    return TimeCode(*clock, frames, base, dropped > 0)


def parse_time_code(text: str) -> TimeCode | None:
    """Any separator but a colon before the frames means drop-frame."""
    if not (found := _TEXT.fullmatch(text.strip())):
        return None
    hours, minutes, seconds, frames = map(int, found.group(1, 2, 3, 5))
    return TimeCode(hours, minutes, seconds, frames, 0, found[4] != ":")


def _dropped(base: int, drop_frame: bool) -> int:
    """Labels, at the start of nine minutes in ten."""
    return 2 * base // _DROPPING_BASE if drop_frame and can_drop(base) else 0
