"""Tell whether a browser can play a file as it is."""

from pathlib import Path

from shotdex.media.audio import file_mix
from shotdex.media.colour import OWN_MATRICES
from shotdex.media.container import open_container, picture_stream, picture_streams
from shotdex.media.info import MediaInfo
from shotdex.media.tracks import sound_tracks

SEGMENT_SECONDS = 4
PREVIEW_FRAMES = 8

_TYPES = {
    "mov": "video/mp4",
    "matroska": "video/webm",
    "mp3": "audio/mpeg",
    "flac": "audio/flac",
    "ogg": "audio/ogg",
    "wav": "audio/wav",
}
_CODECS = {"h264", "vp8", "vp9", "av1", "aac", "mp3", "opus", "vorbis", "flac"}
# A browser shows a late clock as it is stored, whereas the library counts from zero.
_LATEST_START_MICROSECONDS = 50_000
# Browsers do not deinterlace. Below this, FFmpeg's field orders are unknown and progressive.
_FIRST_INTERLACED_ORDER = 2


def direct_type(path: Path, info: MediaInfo) -> str | None:
    """The file's media type, or None if it must be converted."""
    with open_container(path) as container:
        kind, video = container.format.name.partition(",")[0], picture_stream(container)
        streams = [*filter(None, [video]), *container.streams.audio[:1]]
        codecs = {s.codec_context and s.codec_context.codec.canonical_name for s in streams}
        plays = (
            (codecs <= _CODECS or (kind, codecs) == ("wav", {"pcm_s16le"}))
            and (video is None or video.codec_context.pix_fmt in ("yuv420p", "yuvj420p"))
            and (video is None or video.codec_context.field_order < _FIRST_INTERLACED_ORDER)
            and (video is None or video.codec_context.colorspace not in OWN_MATRICES)
            and len(picture_streams(container)) <= 1  # a browser might show a cover or a proxy
            and (container.start_time or 0) < _LATEST_START_MICROSECONDS
            # An edit list that drops or repeats frames, which browsers do not follow.
            and not (kind == "mov" and video and video.frames not in (0, len(video.index_entries)))
        )
        first_sound = [stream.index for stream in container.streams.audio[:1]]
    if not (plays and info.seekable and kind in _TYPES):
        return None
    # A browser plays one track as it is stored: some the first, and some the default.
    is_agreed = [track.stream for track in sound_tracks(path)[:1]] == first_sound
    return _TYPES[kind] if is_agreed and file_mix(path, info).is_plain else None


def segment_type(info: MediaInfo) -> str:
    codecs = ["avc1.42c01f"] * (info.kind == "video") + ["mp4a.40.2"] * info.has_sound
    return f'{info.kind}/mp4; codecs="{",".join(codecs)}"'
