"""What a query and its source show, and sound like, at the same moments of a copy."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

import cv2
import numpy as np

from shotdex.errors import MediaError
from shotdex.export import render
from shotdex.export.cuts import Cut
from shotdex.export.rows import Copied
from shotdex.media.audio import read_sound
from shotdex.media.jpeg import to_jpeg

_LONG_SIDE, _QUALITY = 560, 82
_SHARES = (0.12, 0.5, 0.88)
HEARD_SECONDS = 6.0
_SOUND_RATE, _WINDOW, _HOP, _DECIBELS = 8000, 256, 64, 55

# The timed JPEGs that the library holds of a cut whose file is out of reach.
Samples = Callable[[Cut], Iterable[tuple[float, bytes]]]


class Shown(NamedTuple):
    time: float
    jpeg: bytes


class Pair(NamedTuple):
    """The query's side and the source's. One of them may have nothing to show."""

    kind: Literal["picture", "sound"]
    ours: Shown | None
    theirs: Shown | None


def aligned_pairs(cut: Cut, samples: Samples) -> list[Pair]:
    """Pictures from early, midway and late; where sound matched alone, it and one picture."""
    query, copied = cut.query, cut.copied
    assert query and copied
    pairs = [_sounds(query, cut, copied)] if copied.evidence == "sound" else []
    for share in _SHARES if copied.query_end > copied.query_start and not pairs else (0.5,):
        time = copied.query_start + share * (copied.query_end - copied.query_start)
        if cut.source.stored:  # it has few pictures to choose from, so it chooses
            theirs = nearest_picture(cut, copied.time_at(time), samples)
            is_timed = theirs and copied.start <= theirs.time < copied.end
            time = copied.query_time_at(theirs.time) if theirs and is_timed else time
            ours = nearest_picture(query, time, samples)
        else:
            ours = nearest_picture(query, time, samples)
            theirs = nearest_picture(cut, copied.time_at(ours.time if ours else time), samples)
        pairs.append(Pair("picture", ours, theirs))
    return [pair for pair in pairs if pair.ours or pair.theirs]


def nearest_picture(cut: Cut, time: float, samples: Samples) -> Shown | None:
    source, rate = cut.source, cut.source.clock.native_rate
    if source.info.kind == "audio":
        return None
    if source.stored:
        return min(map(Shown._make, samples(cut)), key=lambda s: abs(s.time - time), default=None)
    time = source.clock.delay + float(max(0, round((time - source.clock.delay) * rate)) / rate)
    with suppress(MediaError):
        times = render.frame_middles(time, 1, rate)
        rgb = next(render.pictures(source.path, source.info, times, cut.end, _LONG_SIDE))
        return Shown(time, to_jpeg(rgb, _QUALITY))
    return None


def _sounds(query: Cut, cut: Cut, copied: Copied) -> Pair:
    """The same few seconds from the middle of each side."""
    seconds = min(HEARD_SECONDS, copied.query_end - copied.query_start)
    start = (copied.query_start + copied.query_end - seconds) / 2
    theirs = copied.time_at(start), copied.time_at(start + seconds)
    return Pair("sound", _spectrogram(query, start, start + seconds), _spectrogram(cut, *theirs))


def _spectrogram(cut: Cut, start: float, end: float) -> Shown | None:
    if cut.source.stored:
        return None
    sound = read_sound(cut.source.path, cut.source.info, _SOUND_RATE, start, end)
    if len(sound) < _WINDOW:
        return None
    windows = np.lib.stride_tricks.sliding_window_view(sound, _WINDOW)[::_HOP] * np.hanning(_WINDOW)
    level = 20 * np.log10(abs(np.fft.rfft(windows)).T[::-1] + 1e-6)
    grey = np.clip((level.max() - level) * 255 / _DECIBELS, 0, 255).astype(np.uint8)
    grey = cv2.resize(grey, (_LONG_SIDE, _LONG_SIDE // 3), interpolation=cv2.INTER_AREA)
    return Shown(start, to_jpeg(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), _QUALITY))
