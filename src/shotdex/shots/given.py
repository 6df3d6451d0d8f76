"""Follow a master shot reference while decoding, in place of finding shots."""

import math
from pathlib import Path

from shotdex.library.prescription import GivenShot, Prescription
from shotdex.media.decode import frames
from shotdex.media.frame import Frame
from shotdex.media.info import MediaInfo
from shotdex.media.jpeg import to_jpeg
from shotdex.shots.keyframes import KeyframePicker
from shotdex.shots.stored import Keyframe
from shotdex.shots.tasks import KeyframeSettings

# References round their times, so a frame stamped this little early still opens its shot.
_ROUNDING_SECONDS = 0.002


class GivenShots:
    """Times each given shot, and gives it its prescribed keyframes or ones that we choose."""

    def __init__(self, prescription: Prescription, settings: KeyframeSettings) -> None:
        self._in_frames, self._settings = prescription.in_frames, settings
        self._waiting = sorted(prescription.shots, key=lambda shot: shot.start, reverse=True)
        self._open: list[tuple[GivenShot, float]] = []
        self._picker = KeyframePicker(settings)
        self._shots: list[tuple[str, float, float]] = []
        self._keyframes: list[Keyframe] = []
        self._count, self._reached = 0, 0.0

    def feed(self, frame: Frame) -> None:
        position = self._count if self._in_frames else frame.time + _ROUNDING_SECONDS
        self._count, self._reached = self._count + 1, round(frame.time + frame.duration, 6)
        self._close(position, frame.time)
        opens = False
        while self._waiting and self._waiting[-1].start <= position:
            self._open.append((self._waiting.pop(), frame.time))
            opens = True
        if any(not shot.keyframes for shot, _ in self._open):
            self._picker.feed(frame, force=opens)

    def finish(self) -> tuple[list[tuple[str, float, float]], list[Keyframe]]:
        """The shots as (id, start, end) in seconds, and their keyframes."""
        # Shots past the last frame keep their ids, since judgments may name them.
        self._open += [(shot, math.inf) for shot in reversed(self._waiting)]
        self._close(math.inf, math.inf)
        return self._shots, self._keyframes

    def _close(self, position: float, time: float) -> None:
        for shot, opened in [entry for entry in self._open if entry[0].end <= position]:
            self._open.remove((shot, opened))
            start, end = shot.start, shot.end
            if self._in_frames:
                start, end = min(opened, self._reached), min(time, self._reached)
            self._shots.append((shot.id, start, end))
            chosen = [Keyframe((start + end) / 2, self._read(path)) for path in shot.keyframes]
            chosen = chosen or self._picker.pick(opened, time, even_black=True)
            self._keyframes += [keyframe._replace(given_shot=shot.id) for keyframe in chosen]
            self._picker.forget_before(min((since for _, since in self._open), default=time))

    def _read(self, path: str) -> bytes:
        return to_jpeg(next(frames(Path(path), MediaInfo("still", 0.0))).rgb(self._settings.size))
