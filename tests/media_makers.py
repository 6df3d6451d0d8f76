"""Small videos for tests, made from the photos that our dependencies ship."""

from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np

from shotdex.media.packaged import packaged_photos
from shotdex.media.still import read_still


def photo_path(name):
    return next(path for path in packaged_photos() if path.stem == name)


@cache
def photo(name, size=(320, 240)):
    return cv2.resize(read_still(photo_path(name)), size, interpolation=cv2.INTER_AREA)


def pan(name, count, size=(320, 240)):
    """A shot of `count` frames that drifts over a photo."""
    width, height = size
    large = photo(name, (width + 24, height + 16))
    return [large[8:-8, x : x + width].copy() for x in np.linspace(0, 24, count).astype(int)]


def write_video(path, pictures, rate=25, codec="libx264", times=None, options=None, prepare=None):
    """`times` in seconds make the rate variable; `prepare(stream)` may set more."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w") as container:
        fast = {"preset": "veryfast"} if codec == "libx264" else {"b": "3M"}
        stream = container.add_stream(codec, rate=rate, options=fast | (options or {}))
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt = "yuv420p"
        tick = Fraction(1, 1000) if times else 1 / Fraction(rate)
        stream.codec_context.time_base = tick
        if prepare:
            prepare(stream)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = round(times[number] * 1000) if times else number, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_shots(path, *names, seconds=2, rate=25):
    """One shot for each named photo, joined by cuts."""
    return write_video(path, [f for name in names for f in pan(name, seconds * rate)], rate)
