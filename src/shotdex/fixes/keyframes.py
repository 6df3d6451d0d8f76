"""Videos whose keyframes miss something: dark footage, slides, or the events of a take.

Today's picker is tried on the small grey samples that the library holds, so no file is read.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import av
import numpy as np

from shotdex.fixes.declaring import OlderVideo, fix
from shotdex.media.frame import Display, Frame
from shotdex.media.jpeg import from_jpeg
from shotdex.shots import exposure, samples
from shotdex.shots.keyframes import TAKE_SECONDS, KeyframePicker
from shotdex.shots.stages import detect_shots_and_keyframes
from shotdex.shots.stored import Keyframe
from shotdex.shots.subject import subject_of
from shotdex.shots.tasks import KeyframeSettings
from shotdex.store.database import reading
from shotdex.workers import isolated

# Most edited films have a caption or a dim shot somewhere. A video is redone if much of it,
# or a long one, would gain.
_SHARE, _SECONDS = 0.45, 240.0
_TOO_DARK_GAIN = 2.0
_SHORTEST_WITH_SLIDES, _SHORTEST_DARK_SHOT = 3.0, 1.0
_SPAN = "video = ? AND time >= ? AND time < ?"


@fix(1, detect_shots_and_keyframes)
def keyframes_miss_something(video: OlderVideo) -> bool:
    pieces: dict[float, tuple[Path, float]] = {}
    for output in video.outputs:
        with reading(output) as database:
            query = "SELECT start, reached FROM pieces WHERE video = ? AND reached NOT NULL"
            pieces |= {start: (output, end) for start, end in database.execute(query, [video.id])}
    enough, poor = min(_SHARE * video.earlier.duration, _SECONDS), 0.0
    for start, (output, reached) in pieces.items():
        poor += isolated(poorly_covered_seconds, output, video.id, start, max(reached, 1e-3))
        if poor > enough:
            return True
    return False


def poorly_covered_seconds(decoded: Path, video: str, start: float, end: float) -> float:
    """Infinite if a shot could not be found at all."""
    poor = 0.0
    with reading(decoded) as database:
        cuts = database.execute(f"SELECT time FROM boundaries WHERE {_SPAN}", (video, start, end))
        for first, last in pairwise(sorted({start, end, *(time for (time,) in cuts)})):
            keyframes, stored = (
                database.execute(
                    f"SELECT time, jpeg FROM {table} WHERE {_SPAN} ORDER BY 1", (video, first, last)
                ).fetchall()
                for table in ("keyframes", "samples")
            )
            seconds = last - first
            if not keyframes:
                if seconds >= _SHORTEST_DARK_SHOT and _picked(stored, seconds):
                    return math.inf
            elif _is_too_dark(keyframes) or (
                seconds >= _SHORTEST_WITH_SLIDES
                and _misses(keyframes, _picked(stored, seconds), seconds)
            ):
                poor += seconds
    return poor


def _is_too_dark(keyframes: list[tuple[float, bytes]]) -> bool:
    gains = [exposure.gain(from_jpeg(jpeg)) for _, jpeg in keyframes]
    return sum(gain > _TOO_DARK_GAIN for gain in gains) > len(gains) / 2


def _misses(stored: list[tuple[float, bytes]], picked: list[Keyframe], seconds: float) -> bool:
    """Whether a slide, an event or a dark stretch was passed over.

    In a take, a keyframe on each is not enough: its text has no times, and it has no close-up.
    """
    times = np.array([time for time, _ in stored])

    def is_missed(keyframe: Keyframe) -> bool:
        since, until = keyframe.since or -math.inf, keyframe.until or math.inf
        near = np.abs(times - keyframe.time) < TAKE_SECONDS
        is_new = seconds >= TAKE_SECONDS and keyframe.since is not None
        return (
            is_new
            or bool(subject_of(keyframe.jpeg))
            or not any(near & (since <= times) & (times < until))
        )

    return any(map(is_missed, picked))


def _picked(stored: Iterable[tuple[float, bytes]], seconds: float) -> list[Keyframe]:
    """An edited shot is not worth redoing for an event, so there only slides count."""
    gaps = () if seconds >= TAKE_SECONDS else (TAKE_SECONDS * 2, TAKE_SECONDS * 2)
    picker, display = KeyframePicker(KeyframeSettings(samples.LONG_SIDE, *gaps)), None
    for time, jpeg in stored:
        picture = av.VideoFrame.from_ndarray(from_jpeg(jpeg), "rgb24")
        display = display or Display(picture)
        picker.feed(Frame(picture, time, 1 / samples.PER_SECOND, display))
    return picker.pick(-math.inf, math.inf)
