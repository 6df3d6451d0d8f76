"""Decide how a file's tracks and channels add up to one stereo sound.

The samples that decide it may be a small part of the file. So a channel is left out only for what
was heard in it, and never for being silent there: someone may speak into it later.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from shotdex.media.tracks import HALF_POWER, Sound, Track, panning

# Root mean squares. A room's noise stays below the second, and tone and time code above it.
_SILENT, _LOUD = 1e-3, 0.03
# In fifths of a second, the power of tone, time code and noise stays within this factor.
_STEADY = 1.3
_BASS_HERTZ = 250
# Correlations.
_INVERTED, _COPY = -0.5, 0.9
# Codecs delay their tracks by different amounts.
_LONGEST_DELAY_SECONDS = 0.1
LIMITER_SECONDS = 0.025


class Mix(NamedTuple):
    """`gains` are (channels, 2) for each track. `is_plain` if a player mixes the first alike."""

    gains: list[np.ndarray]
    is_plain: bool

    def stereo(self, sounds: Sequence[Sound]) -> np.ndarray:
        return self._applied(sounds, self.gains)

    def mono(self, sounds: Sequence[Sound]) -> np.ndarray:
        return self._applied(sounds, [gains.sum(axis=1) * HALF_POWER for gains in self.gains])

    @staticmethod
    def _applied(sounds: Sequence[Sound], gains: Sequence[np.ndarray]) -> np.ndarray:
        first, *rest = (sound.samples @ each for sound, each in zip(sounds, gains, strict=True))
        return sum(rest, first)


class _Part(NamedTuple):
    """Channels that belong together: stereo, surround, or one microphone. `gains` is a view."""

    track: Track
    samples: np.ndarray
    gains: np.ndarray

    def mono(self) -> np.ndarray:
        return self.samples @ self.gains.sum(axis=1)


def mix_of(sounds: Sequence[Sound], rate: int) -> Mix:
    """Everything is added, but for tone, time code, copies, and a dub or commentary."""
    gains = [panning(sound.track.channels) for sound in sounds]
    if sum(map(len, gains)) == 1 or len(sounds[0].samples) < rate // 5:
        return Mix(gains, len(sounds) == 1)
    # Differences between samples weigh hum and rumble down.
    changes = [np.diff(sound.samples, axis=0) for sound in sounds]
    steady = _steady_channels(sounds, changes, rate)
    parts = [
        part for each in zip(sounds, gains, steady, strict=True) for part in _parts(*each, rate)
    ]
    _leave_out_versions(parts, rate)
    _undo_antiphase(changes, gains)
    names = sounds[0].track.channels
    heard = [name != "LFE" for name in names]
    is_plain = (
        (len(names) <= 2 or (len(names) == 6 and all(names)))
        and np.array_equal(gains[0][heard], panning(names)[heard])
        and not any(each.any() for each in gains[1:])
    )
    return Mix(gains, is_plain)


def limited(stereo: np.ndarray, rate: int, ceiling: float) -> np.ndarray:
    """Turned down smoothly around peaks. A sample depends on `LIMITER_SECONDS` either side."""
    if np.abs(stereo).max(initial=0) <= ceiling:
        return stereo
    width = int(LIMITER_SECONDS * rate) - 1 | 1
    peaks = np.maximum(np.abs(stereo).max(axis=1), ceiling)[None]
    gain = cv2.blur(cv2.erode(ceiling / peaks, np.ones((1, width), np.uint8)), (width, 1))
    return stereo * gain.T


def block_powers(samples: np.ndarray, size: int) -> np.ndarray:
    """The mean square of each whole block of one channel."""
    blocks = samples[: len(samples) // size * size].reshape(-1, size)
    return np.einsum("ij,ij->i", blocks, blocks) / size


def correlation(one: np.ndarray, other: np.ndarray, rate: int, first: int, count: int) -> float:
    """From 0 to 1: how alike two channels are in a block, at any level, polarity or delay."""
    reach, block = round(_LONGEST_DELAY_SECONDS * rate), one[first : first + count]
    around = other[max(0, first - reach) : first + count + reach]
    around = np.pad(around, (reach * (first < reach), reach * (first + count + reach > len(other))))
    fits = np.abs(cv2.matchTemplate(around[None], block[None], cv2.TM_CCORR)[0])
    aligned = around[int(np.argmax(fits)) :][: len(block)]
    return float(fits.max() / (np.linalg.norm(block) * np.linalg.norm(aligned) + 1e-12))


def _steady_channels(
    sounds: Sequence[Sound], changes: Sequence[np.ndarray], rate: int
) -> list[np.ndarray]:
    """For each track, which channels are loud and never change. None is, if there is no other."""
    steady, has_other = [np.zeros(each.shape[1], bool) for each in changes], False
    for sound, change, found in zip(sounds, changes, steady, strict=True):
        for number, (channel, changing) in enumerate(zip(sound.samples.T, change.T, strict=True)):
            levels = block_powers(channel[1:], rate // 5) ** 0.5
            powers = block_powers(changing, rate // 5)[levels > _SILENT]
            if len(powers):
                low, usual = np.quantile(powers, [0.1, 0.5], method="higher")
                # The click with which a tone starts or ends is no change.
                high = np.sort(powers)[-min(3, len(powers))]
                is_even = len(powers) > len(levels) / 2 and usual / _STEADY <= low
                is_even = is_even and high <= usual * _STEADY
                found[number] = is_even and np.median(levels) > _LOUD
                has_other |= not is_even
    return [found & has_other for found in steady]


def _parts(sound: Sound, gains: np.ndarray, steady: np.ndarray, rate: int) -> Iterator[_Part]:
    """Files label any three or six channels as surround, so a voice in the LFE belies the label."""
    track, samples = sound
    lows = [
        number
        for number, name in enumerate(track.channels)
        if name == "LFE" and np.abs(samples[:, number]).max() > _SILENT
    ]
    is_belied = not all(_is_bass(samples[:, number], rate) for number in lows)
    if all(track.channels) and not is_belied and not (len(gains) == 2 and steady.any()):
        gains[lows] = gains[steady] = 0
        yield _Part(track, samples, gains)
        return
    gains[:] = HALF_POWER * ~steady[:, None]
    for number in range(len(gains)):
        yield _Part(track, samples[:, number : number + 1], gains[number : number + 1])


def _is_bass(channel: np.ndarray, rate: int) -> bool:
    """A wave changes between samples in proportion to its frequency."""
    return bool(np.diff(channel).std() < channel.std() * 2 * np.pi * _BASS_HERTZ / rate)


def _leave_out_versions(parts: Sequence[_Part], rate: int) -> None:
    """A part that repeats an earlier one, or is tagged as an alternative and talks over it."""
    kept: list[tuple[Track, np.ndarray, np.ndarray]] = []
    second = min(rate, len(parts[0].samples))
    for part in parts if len(parts) > 1 else ():
        # One channel stands for a pair, whose sum may cancel.
        loudest = int(np.argmax(part.samples.std(axis=0) * part.gains.any(axis=1)))
        mono = part.samples[:, loudest] * part.gains[loudest].any()
        sounding = block_powers(mono, second) > _SILENT**2
        for track, earlier, sounded in kept:
            talks_over = 2 * (sounding & sounded).sum() >= sounding.sum()
            if (talks_over and part.track.is_alternative_to(track)) or (
                sounding.any() and _is_copy(part.mono(), earlier, rate)
            ):
                part.gains[:] = 0
                break
        else:
            kept += [(part.track, part.mono(), sounding)] if sounding.any() else []


def _is_copy(later: np.ndarray, earlier: np.ndarray, rate: int) -> bool:
    """In every second that counts."""
    powers = block_powers(later, second := min(rate, len(later)))
    starts = (np.flatnonzero(powers >= powers.max() / 1000) * second).tolist()
    return all(correlation(later, earlier, rate, start, second) > _COPY for start in starts)


def _undo_antiphase(changes: Sequence[np.ndarray], gains: Sequence[np.ndarray]) -> None:
    """Invert each channel that would cancel an earlier one."""
    channels = np.hstack(changes) if len(changes) > 1 else changes[0]
    products, rows = channels.T @ channels, [row for each in gains for row in each]
    sizes = np.sqrt(products.diagonal()) + 1e-9
    correlations = products / sizes / sizes[:, None]
    signs = np.array([float(row.any()) for row in rows])
    for number in range(1, len(rows)):
        earlier = correlations[number, :number] * signs[:number]
        if earlier[np.argmax(np.abs(earlier))] < _INVERTED:
            rows[number] *= -1
            signs[number] *= -1
