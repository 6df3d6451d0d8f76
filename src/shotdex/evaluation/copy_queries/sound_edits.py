"""TRECVID's seven sound transformations, on mono samples at `SOUND_RATE`."""

from typing import cast

import av
import numpy as np
from av.audio.codeccontext import AudioCodecContext

from shotdex.media.audio import filter_sound, sound_frame
from shotdex.media.encode import SOUND_RATE

_CURVE = "-70/-60,-40/-22,-20/-12,0/-6"
_COMPAND = ("compand", "attacks=0.01:decays=0.2:points=" + _CURVE.replace(",", "|"))
_MULTIBAND = (
    "mcompand",
    "|".join(f"0.005,0.1 6 {_CURVE} {top}" for top in (300, 1500, SOUND_RATE // 2 - 100)),
)
_BAND_PASS = (("highpass", "300"), ("lowpass", "3400"))


def transform_sound(name: str, sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if name.startswith("speech"):
        loudness = max(float(sound.std()), 0.01) * rng.uniform(0.5, 1.0)
        sound = sound + loudness * _babble(len(sound), rng)
    if name.startswith("mp3"):
        sound = _through_mp3(sound)
    filters = {
        "mp3-companded": [_MULTIBAND],
        "band-limited": [*_BAND_PASS, _COMPAND],
        "speech-compressed": [_MULTIBAND],
        "speech-band-passed": [*_BAND_PASS, _COMPAND],
    }
    return np.clip(filter_sound(sound, SOUND_RATE, *filters.get(name, [])), -1, 1)


def _through_mp3(sound: np.ndarray) -> np.ndarray:
    """With no container, since FFmpeg's releases differ in how they record the encoder's delay."""
    encoder = av.CodecContext.create("libmp3lame", "w")
    decoder = cast(AudioCodecContext, av.CodecContext.create("mp3float", "r"))
    encoder.sample_rate, encoder.layout, encoder.format = SOUND_RATE, "mono", "fltp"
    encoder.bit_rate = 32_000
    packets = encoder.encode(sound_frame(sound, SOUND_RATE)) + encoder.encode(None)
    frames = (decoder.decode(av.Packet(bytes(packet))) for packet in packets)
    heard = np.concatenate([frame.to_ndarray()[0] for each in frames for frame in each])
    return heard[-(packets[0].pts or 0) :][: len(sound)]


def _babble(length: int, rng: np.random.Generator) -> np.ndarray:
    """A synthetic voice of unit loudness: syllables of gliding pitch, shaped by three formants."""
    syllables: list[np.ndarray] = []
    while sum(map(len, syllables)) < length:
        count = round(SOUND_RATE * rng.uniform(0.12, 0.3))
        pitch = np.linspace(rng.uniform(95, 190), rng.uniform(95, 190), count)
        spectrum = np.fft.rfft(np.cumsum(pitch / SOUND_RATE) % 1 - 0.5)
        hertz = np.fft.rfftfreq(count, 1 / SOUND_RATE)[:, None]
        formants = rng.uniform((300, 900, 2300), (800, 2200, 3200))
        spectrum *= (np.array([1, 2, 2]) / (1 + ((hertz - formants) / 90) ** 2)).sum(axis=1)
        syllables.append(np.fft.irfft(spectrum, count) * np.hanning(count) * (rng.random() < 0.8))
    voice = np.concatenate(syllables)[:length]
    return voice / max(float(voice.std()), 1e-9)
