"""Find out what a file holds from its headers and its first picture."""

from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from shotdex.errors import MediaError, unreadable
from shotdex.media import limits
from shotdex.media.container import (
    clock_may_restart,
    first_key_packet,
    open_container,
    path_of,
    picture_stream,
)
from shotdex.media.decode import decode_singly
from shotdex.media.extent import played_duration, stored_extent
from shotdex.media.formats import is_still
from shotdex.media.info import MediaInfo
from shotdex.media.origin import photo_origin, stream_origin
from shotdex.media.packs import read_packs
from shotdex.media.pixel_shape import PixelShapes
from shotdex.media.still import exif_tags, open_still, upright_size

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
            origin = photo_origin(exif_tags(image), image.info.get("xmp"))
            codec = (image.format or "").lower()
            return MediaInfo("still", 0.0, *upright_size(image), **origin._asdict(), codec=codec)
    with open_container(path) as container:
        info = _describe(container)
    limits.check_seconds(info.duration)
    if _is_belied(info.duration, size, _REFUSED_SECONDS):
        raise MediaError(f"its times span {info.duration / 3600:.0f} hours in only {size:,} bytes")
    return info


def probe_a_good_file() -> None:
    """If this fails, so has the installation."""
    from shotdex.media.packaged import packaged_clips

    probe(packaged_clips()[-1])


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
        origin = stream_origin(container, {})
        codec = next(each.codec.canonical_name for each in decoders if each)
        return MediaInfo("audio", _duration(container)[0], 0, 0, 0, True, True, *origin, codec)
    if stream.codec_context is None:
        raise MediaError("its video codec is not supported")
    rate = float(stream.average_rate or stream.guessed_rate or 0)
    rate = rate if _FRAME_RATES[0] <= rate <= _FRAME_RATES[1] else _USUAL_FRAME_RATE
    limits.check_pixels(stream.codec_context.width, stream.codec_context.height)
    duration, seekable = _duration(container)
    key = first_key_packet(container, stream)
    origin = stream_origin(container, read_packs(stream, key))
    size, codec = _shown_size(stream, key), stream.codec_context.codec.canonical_name
    return MediaInfo("video", duration, *size, rate, has_sound, seekable, *origin, codec)


def _shown_size(stream: VideoStream, key: av.Packet | None) -> tuple[int, int]:
    """Only a decoded picture tells how it is turned."""
    decoder = stream.codec_context
    declared = round(decoder.width * PixelShapes(stream).current), decoder.height
    return next((each.shown_size for each in decode_singly(stream, [key] if key else [])), declared)


def _duration(container: InputContainer) -> tuple[float, bool]:
    """With whether a time can be reached by seeking."""
    if container.duration is None or clock_may_restart(container):
        extent = stored_extent(path_of(container))
        return extent.end, container.duration is not None and not extent.restarted
    duration = container.duration / av.time_base
    if container.format.name.startswith("matroska"):  # it stores the end time
        duration -= max(container.start_time or 0, 0) / av.time_base
        if container.streams.subtitles:
            duration = played_duration(path_of(container), duration)
    if _is_belied(duration, container.size or 0, _CHECKED_SECONDS):
        duration = stored_extent(path_of(container)).anything
    return max(duration, 0.0), True


def _is_belied(duration: float, size: int, longer_than: float) -> bool:
    return duration > max(longer_than, size / _FEWEST_BYTES_A_SECOND)
