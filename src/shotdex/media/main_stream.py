"""Choose the film among several picture streams.

The others are covers, thumbnails, proxies and depth maps, and any of them may be marked default.
"""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from shotdex.media.frame import Display
from shotdex.media.limits import MAX_VIDEO_PIXELS

_AUXILIARY = Disposition.timed_thumbnails | Disposition.still_image | Disposition.dependent
_COUNTED_SECONDS, _MOST_PACKETS = 3.0, 2000
# A film may have a fifth of the frames of its slow-motion twin; thumbnails have far fewer.
_FEWER_FRAMES = 6
_PLACES, _PICTURES_A_PLACE, _GLANCE = (0, 1 / 3, 2 / 3), 25, (32, 18)
# Coding a still picture again and again changes a glance at it by less than this.
_NOISE_LEVELS = 8
# Depth and alpha have no colour. An old film has none either, but is larger than an inset.
_COLOURLESS_WEIGHT = 0.25

# Gives the packets of all streams, from where the container stands.
_Read = Callable[[], Iterator[av.Packet]]


class _Look(NamedTuple):
    moves: bool = False
    has_colour: bool = False


def main_stream(container: InputContainer, streams: list[VideoStream], read: _Read) -> VideoStream:
    """The container is left at no known place."""
    default = container.streams.best("video")
    counts = _frame_counts(container, streams, read)
    lengths = {stream.index: _seconds(container, stream) for stream in streams}

    def merit(stream: VideoStream) -> tuple[float, ...]:
        if not (decoder := stream.codec_context):
            # Better to say that the film cannot be decoded than to index its cover.
            return (counts[stream.index] > 1, -1)
        look = _look(_glances(container, stream, read)) if counts[stream.index] != 1 else _Look()
        return (
            look.moves,
            lengths[stream.index] >= max(lengths.values()) / 2,
            counts[stream.index] >= max(counts.values(), default=0) / _FEWER_FRAMES,
            not stream.disposition & _AUXILIARY and not str(decoder.pix_fmt).startswith("gray"),
            decoder.width * decoder.height * (1 if look.has_colour else _COLOURLESS_WEIGHT),
            stream is default,
        )

    return max(streams, key=merit)


def _frame_counts(
    container: InputContainer, streams: list[VideoStream], read: _Read
) -> Counter[int]:
    """From the header, or else of the first seconds."""
    if all(stream.frames for stream in streams) and container.format.name != "avi":  # it pads
        return Counter({stream.index: stream.frames for stream in streams})
    counts, until = Counter[int](), (container.start_time or 0) / av.time_base + _COUNTED_SECONDS
    wanted = {stream.index for stream in streams}
    for packet in itertools.islice((p for p in read() if p.stream_index in wanted), _MOST_PACKETS):
        counts[packet.stream_index] += 1
        if (packet.dts or 0) * packet.time_base > until:
            break
    return counts


def _seconds(container: InputContainer, stream: VideoStream) -> float:
    if tag := re.match(r"(\d{1,4}):(\d\d):(\d\d\.?\d*)", stream.metadata.get("DURATION", "")):
        return 3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3])  # Matroska's
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base


def _look(glances: Iterator[np.ndarray]) -> _Look:
    first, look = None, _Look()
    for glance in glances:
        first = glance if first is None else first
        has_colour = look.has_colour or np.ptp(glance, axis=2).max() > _NOISE_LEVELS
        look = _Look(bool(look.moves or np.abs(glance - first).max() > _NOISE_LEVELS), has_colour)
        if all(look):
            break
    return look


def _glances(container: InputContainer, stream: VideoStream, read: _Read) -> Iterator[np.ndarray]:
    """Tiny RGB pictures from a few places."""
    decoder, ticks = (
        stream.codec_context,
        _seconds(container, stream) / float(stream.time_base or 1),
    )
    decoder.thread_count, decoder.options = 1, {"max_pixels": str(MAX_VIDEO_PIXELS)}
    for place in _PLACES:
        with suppress(av.FFmpegError):
            container.seek((stream.start_time or 0) + int(place * ticks), stream=stream)
        nearby = itertools.islice(read(), _MOST_PACKETS)
        own = (packet for packet in nearby if packet.stream_index == stream.index)
        for packet in itertools.islice(own, _PICTURES_A_PLACE):
            with suppress(av.FFmpegError):
                for picture in decoder.decode(packet):
                    yield Display(picture).rgb(picture, _GLANCE).astype(int)
