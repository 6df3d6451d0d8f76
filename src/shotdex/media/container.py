"""Open a container, and read a stream's packets on the clock that a player shows."""

import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from shotdex.errors import MediaError, TransientError, unreadable
from shotdex.media.formats import CONTAINERS, SIGNED_CONTAINERS, has_media_name
from shotdex.media.limits import MAX_VIDEO_PIXELS
from shotdex.workers import progressed

# FFmpeg's own bound for telling a restarted clock from a pause in the stream.
_CLOCK_JUMP_SECONDS = 10.0
_BLOCK_BYTES = 1 << 20
# Tags need not be UTF-8. PyAV 19 lets that pass; 18, the last for Python 3.11, has to be told.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "surrogateescape"} if av.__version__ < "19" else {}


def open_container(path: Path) -> InputContainer:
    options = {
        "protocol_whitelist": "file",
        "format_whitelist": CONTAINERS if has_media_name(path) else SIGNED_CONTAINERS,
        "max_pixels": str(MAX_VIDEO_PIXELS),  # opening decodes a frame or two
    }
    try:
        # The prefix keeps a colon in a name from being read as a protocol.
        return av.open(f"file:{path}", options=options, **_ANY_TAGS)
    except av.FFmpegError as error:
        _raise_unless_damage(error, path)
        raise MediaError("damaged, or not a media format that can be read") from error


def picture_stream(container: InputContainer) -> VideoStream | None:
    """The main moving picture; an audio file's cover art is not one."""
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    best = container.streams.best("video")
    return next((s for s in streams if s is best), streams[0] if streams else None)


def read_packets(container: InputContainer, *streams: Stream) -> Iterator[av.Packet]:
    """The packets of these streams, until the file ends or can be read no further."""
    wanted = {stream.index for stream in streams}
    try:
        for packet in container.demux():  # all of them, as a sparse stream shows no progress
            progressed()
            if packet.size and packet.stream_index in wanted:
                yield packet
    except IndexError:  # PyAV meets a stream that began mid-file, as it flushes at the end
        return
    except av.FFmpegError as error:
        _raise_unless_damage(error, Path(container.name.removeprefix("file:")))


def require_memory(pixels: int = 0) -> None:
    """Decoders report a lack of memory as invalid data, so ask for some pictures' worth."""
    try:
        mmap.mmap(-1, 16 * _BLOCK_BYTES + 8 * pixels).close()
    except OSError:
        raise TransientError("the decoder ran out of memory") from None


def _raise_unless_damage(error: av.FFmpegError, path: Path) -> None:
    """FFmpeg gives the system's error codes for bad data too, so the system is asked itself."""
    require_memory()
    if isinstance(error, OSError):
        try:
            with path.open("rb") as file:
                while file.read(_BLOCK_BYTES):
                    progressed()
        except OSError as cause:
            raise unreadable(cause) from error


def clock_may_restart(container: InputContainer) -> bool:
    """Broadcast and DVD streams are often joined end to end, each part with its own clock."""
    return container.format.name in ("mpegts", "mpeg")


class Timeline:
    """Reads packets, and shifts their timestamps so that a restarted clock runs on."""

    def __init__(self, container: InputContainer, stream: Stream) -> None:
        assert stream.time_base is not None
        self._container, self._stream = container, stream
        self.tick = float(stream.time_base)
        self.origin = (container.start_time or 0) / av.time_base
        self.restarted = False

    def seconds(self, timestamp: int) -> float:
        return round(timestamp * self.tick - self.origin, 6)

    def seek(self, seconds: float) -> None:
        self._container.seek(int((seconds + self.origin) / self.tick), stream=self._stream)

    def packets(self) -> Iterator[av.Packet]:
        packets = read_packets(self._container, self._stream)
        return self._joined(packets) if clock_may_restart(self._container) else packets

    def _joined(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        shift, previous, step = 0, None, 0
        for packet in packets:
            if packet.dts is not None:
                gap = 0 if previous is None else packet.dts - previous
                if not -0.1 < gap * self.tick < _CLOCK_JUMP_SECONDS:
                    shift += step - gap
                    self.restarted = True
                previous, step = packet.dts, packet.duration or step
                packet.dts += shift
            if packet.pts is not None:
                packet.pts += shift
            yield packet
