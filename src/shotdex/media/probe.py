"""Find out what a file holds without decoding it."""

from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

from shotdex.errors import MediaError
from shotdex.media.container import Timeline, clock_may_restart, open_container, picture_stream
from shotdex.media.formats import is_still
from shotdex.media.info import MediaInfo
from shotdex.media.still import open_still

__all__ = ["MediaInfo", "probe", "stored_until"]

MAX_VIDEO_PIXELS = 16384 * 8640
MAX_DURATION_HOURS = 1000


def probe(path: Path) -> MediaInfo:
    """Describe a file, or raise `MediaError` with the reason why it is of no use."""
    try:
        if path.stat().st_size == 0:
            raise MediaError("the file is empty")
    except OSError as error:
        raise MediaError(f"cannot be read: {error.strerror}") from error
    if is_still(path):
        with open_still(path) as image:
            return MediaInfo("still", 0.0, *image.size)
    with open_container(path) as container:
        info = _describe(container)
    if info.width * info.height > MAX_VIDEO_PIXELS:
        raise MediaError(f"{info.width}x{info.height} pixels is past the limit of 16384x8640")
    if info.duration > MAX_DURATION_HOURS * 3600:
        raise MediaError(f"longer than the limit of {MAX_DURATION_HOURS} hours")
    return info


def stored_until(path: Path) -> float:
    """When the last packet of any stream ends. Reads the whole file."""
    with open_container(path) as container:
        origin, end = (container.start_time or 0) / av.time_base, 0.0
        with suppress(av.FFmpegError, IndexError):
            for packet in container.demux():
                if packet.pts is not None:
                    ends = (packet.pts + (packet.duration or 0)) * packet.time_base
                    end = max(end, float(ends) - origin)
        return end


def _describe(container: InputContainer) -> MediaInfo:
    has_sound = bool(container.streams.audio)
    stream = picture_stream(container)
    if stream is None:
        if not has_sound:
            raise MediaError("holds neither pictures nor sound")
        return MediaInfo("audio", _measure(container, container.streams.audio[0])[0], 0, 0, 0, True)
    if stream.codec_context is None:
        raise MediaError("its video codec is not supported")
    rate = float(stream.average_rate or stream.guessed_rate or 25)
    duration, seekable = _measure(container, stream)
    return MediaInfo("video", duration, stream.width, stream.height, rate, has_sound, seekable)


def _measure(container: InputContainer, stream: Stream) -> tuple[float, bool]:
    """The duration, and whether a time can be reached by seeking."""
    if container.duration is not None and not clock_may_restart(container):
        duration = container.duration / av.time_base
        if container.format.name.startswith("matroska"):  # it stores the end time
            duration -= max(container.start_time or 0, 0) / av.time_base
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
