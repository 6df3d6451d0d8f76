"""Read the subtitle tracks inside a container."""

from collections import Counter, defaultdict
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.subtitles.stream import SubtitleStream

from shotdex.inputs.limits import SUBTITLES
from shotdex.inputs.transcripts import Cue, cues_of_events
from shotdex.media.container import open_container, read_packets

# The rest, as on DVDs, are pictures.
_TEXT_CODECS = frozenset({"ass", "ssa", "subrip", "srt", "mov_text", "webvtt", "text", "eia_608"})
_FIELDS_BEFORE_TEXT = 8  # FFmpeg decodes every text format to SubStation's lines


def has_subtitles(path: Path) -> bool:
    """Forced subtitles do not count: they cover only signs and foreign lines."""
    with open_container(path) as container:
        return any(not s.disposition & Disposition.forced for s in _text_streams(container))


def embedded_subtitles(path: Path) -> dict[str, list[Cue]]:
    """The cues of each track, by its language. Reads the whole file if it has any."""
    with open_container(path) as container:
        streams = _text_streams(container)
        origin = (container.start_time or 0) / av.time_base
        events: dict[int, list[tuple[float, float, str]]] = defaultdict(list)
        sizes: Counter[int] = Counter()
        for packet in read_packets(container, *streams) if streams else ():
            if packet.pts is not None:
                sizes[packet.stream_index] += packet.size
                SUBTITLES.check(sizes[packet.stream_index], f"a track of {path}")
                start = max(float(packet.pts * packet.time_base) - origin, 0.0)
                end = start + float((packet.duration or 0) * packet.time_base)
                events[packet.stream_index] += [(start, end, text) for text in _texts(packet)]
        tracks: dict[str, list[Cue]] = {}
        for stream in streams:
            name = stream.language or "und"
            name = f"{name}-{stream.index}" if name in tracks else name
            tracks[name] = cues_of_events(events[stream.index])
        return tracks


def _text_streams(container: InputContainer) -> list[SubtitleStream]:
    streams = container.streams.subtitles
    return [s for s in streams if s.codec_context and s.codec_context.name in _TEXT_CODECS]


def _texts(packet: av.Packet) -> list[str]:
    try:
        lines = [subtitle.ass for subtitle in packet.decode()]
    except av.FFmpegError:
        return []
    return [line.decode(errors="replace").split(",", _FIELDS_BEFORE_TEXT)[-1] for line in lines]
