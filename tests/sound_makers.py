"""Files with several sound tracks and channels, and signals to put on them."""

import wave
from pathlib import Path

import av
import numpy as np
from av.stream import Disposition

RATE = 16_000


def babble(seconds, seed, start=0.0, end=None):
    """Noise that swells and fades as syllables do, between two times."""
    random, time = np.random.default_rng(seed), np.arange(round(seconds * RATE)) / RATE
    swell = np.interp(
        time, np.arange(0, seconds + 1, 0.15), random.random(len(np.arange(0, seconds + 1, 0.15)))
    )
    noise = np.convolve(random.normal(0, 0.1, len(time)), np.hanning(9) / 2, "same")
    return noise * swell**2 * (time >= start) * (time < (end or seconds))


def time_code(seconds):
    """Like linear time code: 2,000 bits a second, in which a 1 flips the level once more."""
    flips = np.ones((round(seconds * 2000), 2), int)
    flips[:, 1] = np.random.default_rng(0).random(len(flips)) < 0.3
    return 0.5 * (np.cumsum(flips).repeat(RATE // 4000) % 2 * 2 - 1)


def write_unlabelled(path, *channels):
    """A WAV file that does not say which loudspeakers its channels are for."""
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, RATE, 0, "NONE", ""))
        file.writeframes((np.column_stack(channels) * 32767).astype("<i2").tobytes())
    return path


def write_tracks(path: Path, *tracks, codec="flac", tags=(), default=0):
    """A track is its samples, or a list of its channels'. One of no length has no packets."""
    layouts = {1: "mono", 2: "stereo", 6: "5.1"}
    tracks = [np.atleast_2d(np.array(track, np.float32)) for track in tracks]
    with av.open(str(path), "w") as container:
        streams = [container.add_stream(codec, RATE, layout=layouts[len(t)]) for t in tracks]
        streams[default].disposition = Disposition.default
        for stream, metadata in zip(streams, tags, strict=False):
            stream.metadata.update(metadata)
        for first in range(0, max(track.shape[1] for track in tracks), RATE):
            for stream, track in zip(streams, tracks, strict=True):
                if (part := track[:, first : first + RATE].copy()).size:
                    frame = av.AudioFrame.from_ndarray(part, "fltp", layouts[len(part)])
                    frame.sample_rate, frame.pts = RATE, first
                    container.mux(stream.encode(frame))
        for stream, track in zip(streams, tracks, strict=True):
            container.mux(stream.encode() if track.size else [])
    return path
