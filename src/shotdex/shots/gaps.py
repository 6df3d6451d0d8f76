"""Find transitions in skimmed frames, and look again at every frame where that leaves doubt."""

import bisect
import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from shotdex.media.decode import frames
from shotdex.media.frame import Frame
from shotdex.media.info import MediaInfo
from shotdex.media.skimming import NEAR_SECONDS
from shotdex.shots.detector import ShotDetector
from shotdex.shots.transitions import Transition

_SECONDS_AROUND = 0.7


class SkimmingDetector:
    """Give `feed` every frame that was decoded, then call `finish` once."""

    def __init__(self, path: Path, info: MediaInfo, threads: int) -> None:
        self._path, self._info, self._threads = path, info, threads
        self._detector = ShotDetector()
        self._gaps: dict[float, float] = {}  # for the frame after each gap, the one before it
        self._keys: list[float] = []
        self._latest: float | None = None

    def feed(self, frame: Frame) -> None:
        self._detector.feed(frame)
        if frame.after_gap and self._latest is not None:
            self._gaps[frame.time] = self._latest
        if frame.is_key:
            self._keys.append(frame.time)
        self._latest = frame.time

    def finish(self) -> list[Transition]:
        found = self._detector.finish()
        cuts = {each.time: each for each in found if each.kind == "cut"}
        gradual = [each for each in found if each.kind != "cut"]
        # A cut's first frame may have been skipped, and gaps make a cut and fast motion look alike.
        doubts = set(cuts).intersection(self._gaps) | {
            time
            for time in self._detector.close_calls
            if any(abs(time - gap) < NEAR_SECONDS for gap in self._gaps)
            and not any(
                each.start - NEAR_SECONDS < time < each.end + NEAR_SECONDS for each in gradual
            )
        }
        settled = {cut for time, cut in cuts.items() if time not in doubts}
        # Doubts that follow the same key frame share one pass, which bounds the cost of seeking.
        for _, group in itertools.groupby(sorted(doubts), partial(bisect.bisect, self._keys)):
            for time, seen in self._look_again(list(group)):
                if cut := seen if seen.kind == "cut" else cuts.get(time):
                    settled.add(cut)
        return sorted([*gradual, *settled])

    def _look_again(self, times: list[float]) -> Iterator[tuple[float, Transition]]:
        """What all the frames show at each time, or in the gap before it, if anything."""
        detector = ShotDetector()
        span = (times[0] - _SECONDS_AROUND, times[-1] + _SECONDS_AROUND)
        for frame in frames(self._path, self._info, *span, self._threads):
            detector.feed(frame)
        for time, seen in itertools.product(times, detector.finish()):
            if seen.start <= time and seen.end > self._gaps.get(time, time - 1e-6):
                yield time, seen
