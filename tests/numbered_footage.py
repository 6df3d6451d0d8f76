"""Videos whose frames show their own number, so that a test can tell which ones were cut."""

from fractions import Fraction

import av
import numpy as np

FILM, NTSC = Fraction(24000, 1001), Fraction(30000, 1001)
SOUND_RATE = 48_000
_BITS = 12


def numbered(number):
    bits = (number >> np.arange(_BITS) & 1) * 255
    return np.tile(bits.astype(np.uint8).repeat(8)[None, :, None], (64, 1, 3))


def number_of(rgb):
    row = rgb[len(rgb) // 2, :, 1]
    return sum(int(part.mean() > 128) << n for n, part in enumerate(np.array_split(row, _BITS)))


def numbers_in(file):
    with av.open(file) as container:
        return [number_of(frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]


def write_numbered(path, count, rate, codec="libx264", sound=None, first=0, **tags):
    """`sound` is (2, samples); `tags` are the picture stream's, such as timecode and reel_name."""
    with av.open(f"file:{path}", "w") as container:
        stream = container.add_stream(codec, rate)
        stream.height, stream.width = numbered(0).shape[:2]
        stream.pix_fmt = "yuv422p10le" if codec == "prores_ks" else "yuv420p"
        stream.metadata.update(tags)
        if sound is not None:
            kind = "mp2" if path.suffix == ".ts" else "pcm_s16le"
            audio = container.add_stream(kind, SOUND_RATE, layout="stereo")
            block = av.AudioFrame.from_ndarray(sound.astype(np.float32), "fltp", "stereo")
            block.sample_rate, block.pts = SOUND_RATE, 0
            container.mux(audio.encode(block) + audio.encode(None))
        for number in range(count):
            frame = av.VideoFrame.from_ndarray(numbered(number), "rgb24")
            frame.pts, frame.time_base = first + number, 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def tone(seconds, left=440, right=880):
    times = np.arange(round(seconds * SOUND_RATE)) / SOUND_RATE
    return 0.4 * np.sin(2 * np.pi * np.outer([left, right], times))


def at(frame, rate):
    """A frame's time, rounded to milliseconds as a table would have it."""
    return round(float(frame / rate), 3)
