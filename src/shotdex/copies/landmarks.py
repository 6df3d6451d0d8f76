"""Fingerprint sound by pairs of spectral peaks, and find stretches that share many of them.

A landmark is one uint64: the hash of a pair above, and the step at which it starts below. Sorted,
a library's landmarks are their own index.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

RATE = 8000
STEP_BITS = 40
STEP_MASK = (1 << STEP_BITS) - 1
STEPS_PER_SECOND = RATE / 256

_HOP, _WINDOW, _LOWEST_BIN, _BINS = 256, 512, 4, 236
_TAPER = np.hanning(_WINDOW).astype(np.float32)
_STEPS_AT_ONCE = 128  # so that they stay in the processor's cache
# A peak tops this many steps and frequency bins; stands out from what its bin usually holds, so
# that hum and test tones give none; and is louder than the dither of a silent track.
_PEAK_AREA = np.ones((11, 19), np.uint8)
_MIN_RISE, _MIN_MAGNITUDE = 0.7, 0.02
_LIBRARY_PEAKS_PER_SECOND, _LIBRARY_PAIRS = 11, 3
_QUERY_PEAKS_PER_SECOND, _QUERY_PAIRS = 22, 12
_MAX_STEPS_APART = 63
# The commonest hashes are passed over beyond this, so the work does not grow with the library.
_MAX_HITS = 200_000
_MIN_PEAKS, _LONGEST_GAP_SECONDS, _SHORTEST_SECONDS = 9, 4.0, 1.5
_TELLING_PEAKS = 25


class Echo(NamedTuple):
    """From `start` to `end` seconds, the query sounds like the library `lag` steps later."""

    start: float
    end: float
    lag: int
    peaks: int


def library_landmarks(sound: np.ndarray, start: float) -> np.ndarray:
    """The landmarks of mono samples at `RATE` that begin `start` seconds into their file."""
    hashes, steps = _pairs(sound, _LIBRARY_PEAKS_PER_SECOND, _LIBRARY_PAIRS)
    return (hashes << STEP_BITS | steps + round(start * STEPS_PER_SECOND)).astype(np.uint64)


def query_pairs(sound: np.ndarray) -> np.ndarray:
    """(2, n): hashes and their steps, many more than the library keeps."""
    # The library's steps may fall between ours, so we also listen half a step later.
    heard = [_pairs(sound[n:], _QUERY_PEAKS_PER_SECOND, _QUERY_PAIRS) for n in (0, _HOP // 2)]
    return np.unique(np.hstack(heard), axis=1)


def stored_pairs(landmarks: np.ndarray, start: float, end: float) -> np.ndarray:
    """Like `query_pairs`, from a video's own landmarks between two times."""
    steps = (landmarks & STEP_MASK).astype(np.int64) - round(start * STEPS_PER_SECOND)
    within = (steps >= 0) & (steps < (end - start) * STEPS_PER_SECOND)
    return np.array([(landmarks[within] >> STEP_BITS).astype(np.int64), steps[within]])


def peaks_of(pairs: np.ndarray, start: float) -> np.ndarray:
    """(2, n): the time and the frequency bin of each peak that begins a pair."""
    steps, bins = np.divmod(np.unique(pairs[1] << 8 | pairs[0] >> 14), 1 << 8)
    return np.array([start + steps / STEPS_PER_SECOND, bins + _LOWEST_BIN])


def sound_differs(ours: np.ndarray, theirs: np.ndarray, speed: float) -> bool:
    """Whether two sets of peaks on one clock meet no more often than they do at other lags.

    Single peaks outlast the noise and the change of speed that break pairs. The `speed` of `theirs`
    may have changed its pitch or not.
    """
    if max(ours.shape[1], theirs.shape[1]) < _TELLING_PEAKS:
        return False
    lags, edges = theirs[0] - ours[0][:, None], np.arange(-62, 63) / STEPS_PER_SECOND
    for pitch in {1.0, speed}:
        in_tune = abs(theirs[1] - pitch * ours[1][:, None]) < 1.2
        counts = np.convolve(np.histogram(lags[in_tune], edges)[0], np.ones(3), "valid")
        chance, middle = np.median(counts), len(counts) // 2
        if counts[middle - 12 : middle + 12].max() > 1.3 * chance + 3.5 * np.sqrt(chance + 2):
            return False
    return True


def echoes(
    pairs: np.ndarray, landmarks: np.ndarray, ignored: Iterable[range] = ()
) -> Iterator[Echo]:
    """Find stretches of a query in sorted `landmarks`, leaving out the `ignored` steps."""
    hashes, steps = pairs
    first, last = (
        np.searchsorted(landmarks, ((hashes + n) << STEP_BITS).astype(np.uint64)) for n in (0, 1)
    )
    rarest = np.argsort(last - first, kind="stable")
    rarest = rarest[np.cumsum((last - first)[rarest]) <= _MAX_HITS]
    counts = (last - first)[rarest]
    rows = np.repeat(last[rarest] - np.cumsum(counts), counts) + np.arange(counts.sum())
    theirs, ours = landmarks[rows].astype(np.int64) & STEP_MASK, np.repeat(steps[rarest], counts)
    wanted = np.ones(len(theirs), bool)
    for stretch in ignored:
        wanted &= (theirs < stretch.start) | (theirs >= stretch.stop)
    order = np.argsort((theirs - ours)[wanted], kind="stable")
    yield from _agreeing((theirs - ours)[wanted][order], ours[wanted][order])


def _agreeing(lags: np.ndarray, steps: np.ndarray) -> Iterator[Echo]:
    """Stretches with many hits at one lag, give or take a step; `lags` are sorted."""
    values = np.unique(lags)
    first, last = np.searchsorted(lags, values - 1), np.searchsorted(lags, values + 2)
    taken: list[int] = []
    for at in np.argsort(first - last, kind="stable")[:200]:
        if last[at] - first[at] < _MIN_PEAKS or any(abs(values[at] - lag) < 4 for lag in taken):
            continue
        taken.append(int(values[at]))
        times = np.unique(steps[first[at] : last[at]] // 3) * 3 / STEPS_PER_SECOND
        for part in np.split(times, np.flatnonzero(np.diff(times) > _LONGEST_GAP_SECONDS) + 1):
            if len(part) >= _MIN_PEAKS and part[-1] - part[0] >= _SHORTEST_SECONDS:
                yield Echo(float(part[0]), float(part[-1]) + 0.4, taken[-1], len(part))


def _pairs(sound: np.ndarray, peaks_per_second: int, pairs: int) -> np.ndarray:
    """(2, n): the hash of each peak with each of the next few, and the peak's step."""
    steps, bins = _peaks(sound, peaks_per_second)
    firsts = np.arange(len(steps))[:, None]
    seconds = np.searchsorted(steps, steps + 2)[:, None] + np.arange(pairs)
    exists = seconds < len(steps)
    firsts, seconds = np.broadcast_to(firsts, exists.shape)[exists], seconds[exists]
    apart = steps[seconds] - steps[firsts]
    hashes = bins[firsts] << 14 | bins[seconds] << 6 | apart
    return np.array([hashes, steps[firsts]])[:, apart <= _MAX_STEPS_APART]


def _peaks(sound: np.ndarray, per_second: int) -> tuple[np.ndarray, np.ndarray]:
    """The steps, rising, and frequency bins of the strongest peaks of each second."""
    if len(sound) < _WINDOW or not sound.any():
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    windows = np.lib.stride_tricks.sliding_window_view(sound, _WINDOW)[::_HOP]
    level = np.concatenate(
        [_levels(windows[n : n + _STEPS_AT_ONCE]) for n in range(0, len(windows), _STEPS_AT_ONCE)]
    )
    tops = np.flatnonzero(level == cv2.dilate(level, _PEAK_AREA))
    rise = level.take(tops) - cv2.blur(level, (1, 47)).take(tops)
    tops, rise = tops[rise > _MIN_RISE], rise[rise > _MIN_RISE]
    steps, bins = np.divmod(tops, level.shape[1])
    seconds = steps // 32
    order = np.lexsort((-level.take(tops) - rise, seconds))
    keep = np.sort(order[np.arange(len(order)) - np.searchsorted(seconds, seconds) < per_second])
    return steps[keep], bins[keep]


def _levels(windows: np.ndarray) -> np.ndarray:
    # Each row holds the constant term, then every bin's real and imaginary part.
    packed = cv2.dft(windows * _TAPER, flags=cv2.DFT_ROWS)[:, 2 * _LOWEST_BIN - 1 :]
    return np.log(abs(packed[:, : 2 * _BINS].view(np.complex64)) + np.float32(_MIN_MAGNITUDE))
