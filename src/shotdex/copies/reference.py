"""Read a library video's stored samples, or its file where finer time is needed."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from shotdex.copies.fingerprints import Fingerprints, read_fingerprints, read_landmarks
from shotdex.copies.footage import Footage, decoded, held
from shotdex.copies.landmarks import peaks_of, stored_pairs
from shotdex.errors import MediaError
from shotdex.library.catalogue import Catalogue
from shotdex.library.identity import unchanged_path
from shotdex.media.decode import frames
from shotdex.shots.samples import LONG_SIDE, PER_SECOND, stretched
from shotdex.store.database import reading

_SAMPLES = """
SELECT time, jpeg FROM samples WHERE video = :video AND time <= :end AND time >= coalesce(
    (SELECT max(time) FROM samples WHERE video = :video AND time <= :start), :start)
ORDER BY time
"""
_KEYFRAMES = """
SELECT time, jpeg FROM keyframes WHERE row IN (
    SELECT row FROM keyframes WHERE video = :video
    AND time >= (SELECT coalesce(max(time), 0) FROM boundaries
                 WHERE video = :video AND time <= :start)
    AND time < (SELECT coalesce(min(time), 1e9) FROM boundaries
                WHERE video = :video AND time > :end)
    ORDER BY abs(2 * time - :start - :end) LIMIT 3)
"""


class Reference:
    """`batches` and `fingerprints` are the batches of either kind that hold the video, in order."""

    def __init__(
        self,
        catalogue: Catalogue,
        video: str,
        batches: Sequence[Path],
        fingerprints: Sequence[Path],
    ) -> None:
        self._catalogue, self._video, self._batches = catalogue, video, batches
        self._fingerprints, self.info = fingerprints, catalogue.info(video)

    def stored(
        self, start: float = -math.inf, end: float = math.inf
    ) -> Iterator[tuple[float, bytes]]:
        """The samples up to `end`, from at least the last one before `start`."""
        span = {"video": self._video, "start": start, "end": end}
        for batch in self._batches:
            with reading(batch) as database:
                yield from database.execute(_SAMPLES, span)

    def read(self, start: float, end: float) -> Footage:
        """The samples from `start` to `end`. A photo is on show at all times."""
        if self.info.kind == "still":
            times = np.arange(math.ceil(start * PER_SECOND), end * PER_SECOND + 1e-6) / PER_SECOND
            return Footage.of((t, photo) for _, photo in decoded(self.stored()) for t in times)
        samples = list(self.stored(start, end))
        first = max(0, sum(time <= start for time, _ in samples) - 1)
        shown = held(decoded(samples[first:]), start - 1 / PER_SECOND, min(end, self.info.duration))
        return Footage.of(shown).between(start, end)

    def colours(self, start: float, end: float) -> Footage:
        """A few keyframes, in RGB, of the shots that a stretch shows; the samples are grey."""
        found = []
        for batch in self._batches:
            with reading(batch) as database:
                span = {"video": self._video, "start": start, "end": end}
                found += database.execute(_KEYFRAMES, span).fetchall()
        return Footage.of(
            (t, bgr[..., ::-1]) for t, bgr in decoded(sorted(found), cv2.IMREAD_COLOR)
        )

    def peaks(self, start: float, end: float) -> np.ndarray:
        """Those of its sound, as `peaks_of` gives them."""
        landmarks = read_landmarks(self._fingerprints, self._video, start, end)
        return peaks_of(stored_pairs(landmarks, start, end), start)

    def fingerprints(self) -> list[Fingerprints]:
        return list(read_fingerprints(self._fingerprints, self._video))

    def file(self) -> Path | None:
        return unchanged_path(self._catalogue.files_of(self._video))

    def every_frame(self, start: float, end: float) -> Footage:
        """Like `read`, but from the file if it is within reach."""
        with suppress(MediaError):
            if path := self.file():
                found = frames(path, self.info, start, end)
                if len(
                    footage := Footage.of((f.time, stretched(f.grey(LONG_SIDE))) for f in found)
                ):
                    return footage
        return self.read(start, end)
