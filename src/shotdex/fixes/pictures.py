"""Videos that were indexed from the wrong stream, in the wrong colours or in the wrong shape."""

import math
from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from shotdex.fixes.declaring import OlderVideo, fix
from shotdex.media import colour
from shotdex.media.container import open_container, picture_stream, picture_streams, read_packets
from shotdex.media.decode import decode_singly
from shotdex.shots.stages import detect_shots_and_keyframes
from shotdex.workers import isolated

# Recordings of broadcasts and tapes. Put into another container, they keep their oblong pixels.
_RECORDINGS = ("mpegts", "mpeg", "wtv", "mpegvideo", "h264", "hevc", "dv")
# Shorter than the shortest advertisement.
_SECONDS_BETWEEN_LOOKS = 5.0


@fix(1, detect_shots_and_keyframes)
def pictures_were_misread(video: OlderVideo) -> bool:
    return video.info.kind == "video" and isolated(f"{__name__}:was_misread", video.path)


def was_misread(path: Path) -> bool:
    with open_container(path) as container:
        stream = picture_stream(container)
        return stream is not None and (
            _was_not_chosen(container, stream)
            or _had_other_colours(stream.codec_context)
            or _changes_pixel_shape(container, stream)
        )


def _was_not_chosen(container: InputContainer, stream: VideoStream) -> bool:
    streams, default = picture_streams(container), container.streams.best("video")
    return stream is not (default if default in streams else streams[0])


def _had_other_colours(decoder: av.VideoCodecContext) -> bool:
    """Untagged was BT.601, some matrices could not be decoded, and only HDR's gamut was mapped."""
    matrix, tagged = colour.matrix_of(decoder), decoder.colorspace
    was_taken_as = colour.BT601 if tagged in (colour.IDENTITY, colour.UNSPECIFIED) else tagged
    if matrix in colour.OWN_MATRICES or matrix not in (was_taken_as, colour.UNSPECIFIED):
        return True
    is_hdr, primaries = decoder.color_trc in (colour.PQ, colour.HLG), decoder.color_primaries
    return primaries in colour.WIDE_GAMUTS and not (is_hdr and primaries == colour.BT2020)


def _changes_pixel_shape(container: InputContainer, stream: VideoStream) -> bool:
    shape = float(stream.sample_aspect_ratio or 1)
    if math.isclose(shape, 1, rel_tol=0.02) and container.format.name not in _RECORDINGS:
        return False
    frames = decode_singly(stream, _some_key_packets(container, stream))
    return any(frame.pixel_aspect != shape for frame in frames)


def _some_key_packets(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    """The last one is among them. Packets are counted, as the clock may restart."""
    spacing = _SECONDS_BETWEEN_LOOKS * float(stream.guessed_rate or 25)
    looked_at, passed = -math.inf, list[av.Packet]()
    for number, packet in enumerate(read_packets(container, stream)):
        if packet.is_keyframe and number - looked_at >= spacing:
            looked_at, passed = number, []
            yield packet
        elif packet.is_keyframe:
            passed = [packet]
    yield from passed
