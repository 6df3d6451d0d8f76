"""Encode stretches of any file as H.264 and AAC, upright and at a steady frame rate."""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from shotdex.errors import MediaError
from shotdex.media.audio import read_channels
from shotdex.media.colour import BT709
from shotdex.media.decode import frames_to_show
from shotdex.media.info import MediaInfo

_SOUND_READ_SECONDS = 60
# Times come rounded to milliseconds, from containers and from typed tables.
_ROUNDING_SECONDS = 0.0015


def pictures(
    path: Path, info: MediaInfo, times: Iterable[float], end: float, long_side: int
) -> Iterator[np.ndarray]:
    """The RGB picture on show at each of these rising times; none that begins at `end` or later."""
    first = next(times := iter(times))
    frames = frames_to_show(path, info, first)
    if (shown := next(frames, None)) is None:
        raise MediaError(f"{path}: no picture could be decoded at {first:g} s")
    coming, rgb = next(frames, None), None
    for time in itertools.chain([first], times):
        while coming and coming.time <= min(time, max(end - _ROUNDING_SECONDS, first)):
            shown, coming, rgb = coming, next(frames, None), None
        rgb = shown.rgb(long_side) if rgb is None else rgb
        yield rgb


def frame_middles(start: float, count: int, rate: Fraction) -> Iterator[float]:
    """Proof against rounded times. The very middle would tie with a frame of twice the rate."""
    return (start + (number + 0.4) / float(rate) for number in range(count))


def sound(path: Path, info: MediaInfo, start: float, count: int, rate: int) -> Iterator[np.ndarray]:
    """`count` stereo samples from `start`, in (samples, 2) blocks of up to a second."""
    for done in range(0, count, step := _SOUND_READ_SECONDS * rate):
        begin, length = start + done / rate, min(step, count - done)
        samples = read_channels(path, info, rate, begin, begin + length / rate, 2)
        yield from np.split(samples, range(rate, length, rate))


def fitted(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """In the middle of a black picture of (width, height)."""
    (width, height), (rows, columns) = size, rgb.shape[:2]
    if 0 <= columns - width <= 1 and 0 <= rows - height <= 1:
        return np.ascontiguousarray(rgb[:height, :width])
    scale = min(width / columns, height / rows)
    columns, rows = max(1, round(columns * scale)), max(1, round(rows * scale))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    canvas = np.zeros((height, width, 3), np.uint8)
    top, left = (height - rows) // 2, (width - columns) // 2
    canvas[top : top + rows, left : left + columns] = cv2.resize(
        rgb, (columns, rows), interpolation=method
    )
    return canvas


def even_size(rgb: np.ndarray) -> tuple[int, int]:
    """The (width, height) nearest to a picture's that H.264 can hold."""
    return max(2, rgb.shape[1] & ~1), max(2, rgb.shape[0] & ~1)


def picture_packets(
    container: OutputContainer, shown: Iterator[np.ndarray], rate: Fraction, options: dict[str, str]
) -> Iterator[av.Packet]:
    """Add a stream with the size of the first picture, and return its packets."""
    size = even_size(first := next(shown))
    stream = container.add_stream("libx264", rate, options)
    encoder = stream.codec_context
    encoder.width, encoder.height = size
    encoder.colorspace = encoder.color_primaries = encoder.color_trc = BT709
    encoder.color_range = ColorRange.MPEG
    encoder.thread_type = "AUTO"  # encode while the next picture is prepared
    scaler = VideoReformatter()

    def packets() -> Iterator[av.Packet]:
        for number, rgb in enumerate(itertools.chain([first], shown)):
            frame = av.VideoFrame.from_ndarray(fitted(rgb, size), "rgb24")
            frame = scaler.reformat(
                frame,
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
            frame.pts, frame.time_base = number, 1 / rate
            yield from stream.encode(frame)
        yield from stream.encode(None)

    return packets()


def sound_packets(
    container: OutputContainer, blocks: Iterable[np.ndarray], rate: int, first: int = 0
) -> Iterator[av.Packet]:
    """Add a stereo stream whose samples are numbered from `first`, and return its packets."""
    stream = container.add_stream("aac", rate, {"b": "192k", "aac_coder": "fast"}, layout="stereo")

    def packets() -> Iterator[av.Packet]:
        number = first
        for block in blocks:
            frame = av.AudioFrame.from_ndarray(block.reshape(1, -1), "flt", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = rate, number, Fraction(1, rate)
            number += len(block)
            yield from stream.encode(frame)
        yield from stream.encode(None)

    return packets()


def mux(container: OutputContainer, streams: Iterable[Iterator[av.Packet]]) -> None:
    for packet in heapq.merge(*streams, key=lambda packet: (packet.dts or 0) * packet.time_base):
        container.mux(packet)
