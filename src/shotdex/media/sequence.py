"""Read numbered pictures, such as `scan/frame%04d.dpx`, as the frames of one video."""

import re
from collections.abc import Iterator
from pathlib import Path

import av

from shotdex.errors import MediaError
from shotdex.media.formats import SEQUENCE_CODECS, SEQUENCE_NUMBER
from shotdex.media.info import MediaInfo
from shotdex.media.limits import MAX_VIDEO_PIXELS, check_seconds
from shotdex.workers import progressed


def probe_sequence(pattern: Path, frame_rate: float) -> MediaInfo:
    files = _numbered(pattern)
    duration, first = (files[-1][0] + 1) / frame_rate, _read(files[0][1])
    check_seconds(duration)
    return MediaInfo("video", duration, first.width, first.height, frame_rate)


def sequence_pictures(
    pattern: Path, frame_rate: float, start: float
) -> Iterator[tuple[float, av.VideoFrame]]:
    """Timed pictures, from the last one before `start`. A missing number holds the one before."""
    timed = [(round(number / frame_rate, 6), path) for number, path in _numbered(pattern)]
    for time, path in timed[max(sum(time < start for time, _ in timed) - 1, 0) :]:
        yield time, _read(path)


def _numbered(pattern: Path) -> list[tuple[int, Path]]:
    """The files in order, with their numbers counted from the first."""
    before, after = map(re.escape, SEQUENCE_NUMBER.split(pattern.name, 1))
    matches = (re.fullmatch(rf"{before}(\d+){after}", p.name) for p in pattern.parent.glob("*"))
    files = sorted({int(m[1]): pattern.with_name(m[0]) for m in matches if m}.items())
    if not files:
        raise MediaError("no file has such a name")
    return [(number - files[0][0], path) for number, path in files]


def _read(path: Path) -> av.VideoFrame:
    progressed()
    decoder = av.CodecContext.create(SEQUENCE_CODECS[path.suffix.lower()], "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.thread_count, decoder.options = 1, {"max_pixels": str(MAX_VIDEO_PIXELS)}
    try:
        return (decoder.decode(av.Packet(path.read_bytes())) + decoder.decode(None))[0]
    except (av.FFmpegError, OSError, IndexError) as error:
        raise MediaError(f"{path.name} cannot be read as a picture") from error
