"""Turn seconds into the frame counts and time codes that an editor shows for a file."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import SupportsFloat

from shotdex.media.container import Timeline, open_container, picture_stream

_DROP_FRAME_RATES = (Fraction(30000, 1001), Fraction(60000, 1001))
_RATES = sorted(
    [*map(Fraction, (24, 25, 30, 48, 50, 60)), Fraction(24000, 1001), *_DROP_FRAME_RATES]
)
# Wide enough for 23.98, and for a rate measured from stamps in milliseconds.
_RATE_TOLERANCE = 0.002
_TIME_CODE = re.compile(r"(\d\d):(\d\d):(\d\d)[:;.](\d\d)")


@dataclass(frozen=True)
class Clock:
    """Counts frames at `rate`, one that time codes exist for; the file's own is `native_rate`.

    The first picture comes `delay` seconds into the file and has the count `first`.
    """

    rate: Fraction = Fraction(25)
    native_rate: Fraction = Fraction(25)
    delay: float = 0.0
    first: int = 0
    drop_frame: bool = False
    reel: str = ""

    def count(self, seconds: float) -> int:
        return self.first + max(0, round((seconds - self.delay) * self.rate))

    def time_code(self, count: int) -> str:
        """SMPTE's label for a frame. It starts again after 24 hours."""
        base, dropped = round(self.rate), self._dropped_labels
        tens, rest = divmod(count, 600 * base - 9 * dropped)
        count += dropped * (9 * tens + max(rest - dropped, 0) // (60 * base - dropped))
        seconds, frames = divmod(count, base)
        clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{':;'[self.drop_frame]}{frames:02}"

    def count_at(self, hours: int, minutes: int, seconds: int, frames: int) -> int:
        """The inverse of `time_code`."""
        minutes += 60 * hours
        labels = (60 * minutes + seconds) * round(self.rate) + frames
        return labels - self._dropped_labels * (minutes - minutes // 10)

    @property
    def _dropped_labels(self) -> int:
        """At the start of nine minutes in ten."""
        return round(self.rate) // 15 if self.drop_frame else 0


def clock_at(*rates: SupportsFloat | None, drop_frame: bool = False) -> Clock:
    """For the first of `rates` that is a standard one, or else the first."""
    known = [Fraction(float(r)).limit_denominator(1001) for r in rates if r] or [Fraction(25)]
    for rate in known:
        nearest = min(_RATES, key=lambda standard: abs(standard - rate))
        if abs(nearest / rate - 1) < _RATE_TOLERANCE:
            return Clock(nearest, nearest, drop_frame=drop_frame and nearest in _DROP_FRAME_RATES)
    # A multiple of the rate still has a count for every frame.
    rate = min(_RATES, key=lambda r: (r % known[0] != 0, r < known[0], abs(r - known[0])))
    return Clock(rate, known[0], drop_frame=drop_frame and rate in _DROP_FRAME_RATES)


def read_clock(path: Path, drop_frame: bool = False) -> Clock:
    """`drop_frame` is for a file that has no time code of its own."""
    with open_container(path) as container:
        stream = picture_stream(container)
        if stream is None:
            return Clock()
        clock = clock_at(stream.average_rate, stream.guessed_rate, drop_frame=drop_frame)
        start = stream.start_time
        delay = 0.0 if start is None else Timeline(container, stream).seconds(start)
        found = [container.metadata, *(s.metadata for s in (*container.streams.data, stream))]
        tags = {key.lower(): value for each in found for key, value in each.items()}
    clock = replace(clock, delay=max(delay, 0.0), reel=tags.get("reel_name", "").strip())
    if not (code := _TIME_CODE.fullmatch(tags.get("timecode", "").strip())):
        return clock
    hours, minutes, seconds, frames = map(int, code.groups())
    if frames >= round(clock.rate):  # it counts at another rate than the pictures
        return clock
    clock = replace(clock, drop_frame=code[0][-3] != ":" and clock.rate in _DROP_FRAME_RATES)
    return replace(clock, first=clock.count_at(hours, minutes, seconds, frames))
