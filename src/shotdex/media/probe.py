"""Find out what a file holds without decoding it."""

from collections import defaultdict
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

from shotdex.errors import MediaError, unreadable
from shotdex.media import limits
from shotdex.media.container import (
    Timeline,
    clock_may_restart,
    open_container,
    picture_stream,
    read_packets,
)
from shotdex.media.formats import is_still
from shotdex.media.info import MediaInfo
from shotdex.media.still import open_still

# Work is planned by duration, so a long one that the file's size belies is checked, or refused.
_FEWEST_BYTES_A_SECOND, _CHECKED_SECONDS, _REFUSED_SECONDS = 500, 3600, 24 * 3600
# A rate outside these is a clock's, or nonsense. Times come from timestamps in any case.
_FRAME_RATES, _USUAL_FRAME_RATE = (0.001, 2000), 25.0


def probe(path: Path) -> MediaInfo:
    """Describe a file, or raise `MediaError` with the reason why it is of no use."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise unreadable(error) from error
    if size == 0:
        raise MediaError("the file is empty")
    if is_still(path):
        with open_still(path) as image:
            return MediaInfo("still", 0.0, *image.size)
    with open_container(path) as container:
        info = _describe(container)
    limits.check_pixels(info.width, info.height)
    limits.check_seconds(info.duration)
    if _is_belied(info.duration, size, _REFUSED_SECONDS):
        raise MediaError(f"its times span {info.duration / 3600:.0f} hours in only {size:,} bytes")
    return info


def probe_a_good_file() -> None:
    """If this fails, so has the installation."""
    from shotdex.media.packaged import packaged_clips

    probe(packaged_clips()[-1])


def stored_until(path: Path) -> dict[str, float]:
    """When the last packet of "video", of "audio" and so on ends. Reads the whole file."""
    with open_container(path) as container:
        return _ends(container)


def _ends(container: InputContainer) -> dict[str, float]:
    origin, ends = (container.start_time or 0) / av.time_base, defaultdict[str, float](float)
    for packet in read_packets(container, *container.streams):
        if packet.pts is not None and packet.time_base:
            end = float((packet.pts + (packet.duration or 0)) * packet.time_base) - origin
            kind = container.streams[packet.stream_index].type
            ends[kind] = max(ends[kind], end)
    return ends


def _describe(container: InputContainer) -> MediaInfo:
    decoders = [stream.codec_context for stream in container.streams.audio]
    # A track that starts late has no known rate yet.
    has_sound = any(
        each and (not each.sample_rate or limits.is_usable_sound(each.sample_rate, each.channels))
        for each in decoders
    )
    stream = picture_stream(container)
    if stream is None:
        if not decoders:
            raise MediaError("holds neither pictures nor sound")
        if not has_sound:
            raise MediaError("its sound has a codec, rate or channels that cannot be read")
        return MediaInfo("audio", _measure(container, container.streams.audio[0])[0], 0, 0, 0, True)
    if stream.codec_context is None:
        raise MediaError("its video codec is not supported")
    rate = float(stream.average_rate or stream.guessed_rate or 0)
    rate = rate if _FRAME_RATES[0] <= rate <= _FRAME_RATES[1] else _USUAL_FRAME_RATE
    duration, seekable = _measure(container, stream)
    size = stream.codec_context.width, stream.codec_context.height
    return MediaInfo("video", duration, *size, rate, has_sound, seekable)


def _measure(container: InputContainer, stream: Stream) -> tuple[float, bool]:
    """The duration, and whether a time can be reached by seeking."""
    if container.duration is not None and not clock_may_restart(container):
        duration = container.duration / av.time_base
        if container.format.name.startswith("matroska"):  # it stores the end time
            duration -= max(container.start_time or 0, 0) / av.time_base
        if _is_belied(duration, container.size or 0, _CHECKED_SECONDS):
            duration = max(_ends(container).values(), default=0.0)
        return max(duration, 0.0), True
    timeline = Timeline(container, stream)
    end = 0.0
    for packet in timeline.packets():
        length = packet.duration or 0
        if packet.pts is None:
            end += length * timeline.tick
        else:
            end = max(end, timeline.seconds(packet.pts + length))
    return end, container.duration is not None and not timeline.restarted


def _is_belied(duration: float, size: int, longer_than: float) -> bool:
    return duration > max(longer_than, size / _FEWEST_BYTES_A_SECOND)
