"""Read the subtitle tracks and closed captions inside a container."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from shotdex.inputs.dialogue import is_dialogue
from shotdex.inputs.limits import SUBTITLES
from shotdex.inputs.subtitle_files import plain_text, substation_text
from shotdex.inputs.text import Warn, decode_each, ignore, note_once
from shotdex.inputs.transcripts import Cue, cues_of_events, cues_within
from shotdex.media import captions
from shotdex.media.container import (
    Timeline,
    clock_may_restart,
    open_container,
    picture_stream,
    read_packets,
)

# So much of a file tells what its tracks are like.
OPENING_SECONDS = 600.0

# The rest, as on DVDs, are pictures. FFmpeg's decoders would drop text that is not UTF-8.
_TEXT_CODECS = frozenset({"ass", "ssa", "subrip", "srt", "mov_text", "webvtt", "text"})
_GLANCE_SECONDS = 60.0
_UNTIMED_FORMATS = ("h264", "hevc", "avi")

_Bursts = Callable[[float, bytes], Iterator[captions.Burst]]


def has_subtitles(path: Path) -> bool:
    """Whether a track holds dialogue. A forced one covers only signs and foreign lines."""
    for until in (_GLANCE_SECONDS, OPENING_SECONDS):
        with open_container(path) as container:
            duration = container.duration / av.time_base if container.duration else math.inf
            tracks = list(_tracks(container, path, until, ignore))
            full = [cues for s, _, cues in tracks if not s.disposition & Disposition.forced]
        if any(is_dialogue(cues, duration) for cues in full):
            return True
        if duration <= until:
            break
    return False


def has_text_track(path: Path) -> bool:
    with open_container(path) as container:
        return any(_codec(stream) in _TEXT_CODECS for stream in container.streams.subtitles)


def embedded_subtitles(
    path: Path, until: float = math.inf, warn: Warn = note_once
) -> dict[str, list[Cue]]:
    """The cues of each track, by its language or channel. Reads the file only if it has any."""
    tracks: dict[str, list[Cue]] = {}
    with open_container(path) as container:
        for stream, name, cues in _tracks(container, path, until, warn):
            tracks[f"{name}-{stream.index}" if name in tracks else name] = cues
    return tracks


def _tracks(
    container: InputContainer, path: Path, until: float, warn: Warn
) -> Iterator[tuple[Stream, str, list[Cue]]]:
    texts = {s.index for s in container.streams.subtitles if _codec(s) in _TEXT_CODECS}
    carriers = _caption_carriers(container, path)
    if not texts and not carriers:
        return
    lines: dict[int, list[tuple[float, float, bytes]]] = defaultdict(list)
    bursts: dict[int, list[captions.Burst]] = defaultdict(list)
    sizes: Counter[int] = Counter()
    played = 0.0  # a container's own duration takes in its subtitles, however late
    for stream, start, end, packet in _packets(container):
        if stream.type in ("video", "audio"):
            played = max(played, end)
            if start > until:
                played = math.inf
                break
        if (index := stream.index) in texts:
            lines[index].append((start, end, bytes(packet)))
            sizes[index] += packet.size
        elif index in carriers:
            bursts[index] += (
                found := captions.without_padding(carriers[index](start, bytes(packet)))
            )
            sizes[index] += 3 * len(found)
        SUBTITLES.check(sizes[index], f"a track of {path}")

    for stream in (container.streams[index] for index in sorted(texts)):
        cues = _cues(stream, lines[stream.index], path, warn)
        yield stream, stream.language or "und", cues_within(cues, played or math.inf, path, warn)
    seen = []  # a master often has the same captions in a track and among its pictures
    for index, sent in sorted(bursts.items()):
        sent.sort(key=itemgetter(0))  # pictures are stored out of their order
        for channel, cues in captions.decode_captions(sent).items():
            if (words := [cue.text for cue in cues]) not in seen:
                seen.append(words)
                yield container.streams[index], channel, cues


def _codec(stream: Stream) -> str:
    return stream.codec_context.name if stream.codec_context else ""


def _caption_carriers(container: InputContainer, path: Path) -> dict[int, _Bursts]:
    """The streams that may have closed captions, each with the way to find them in a packet."""
    carriers: dict[int, _Bursts] = {}
    for stream in container.streams:
        if _codec(stream) == "cc_dec":
            carriers[stream.index] = lambda seconds, triplets: iter([(seconds, triplets)])
        elif "vanc" in stream.metadata.get("data_type", ""):
            carriers[stream.index] = captions.ancillary_bursts
    video = picture_stream(container)
    if video and _codec(video) in captions.CAPTIONED_CODECS and captions.may_have_captions(path):
        is_untimed = container.format.name in _UNTIMED_FORMATS
        decoding = partial(captions.decoded_bursts, video.codec_context)
        carriers[video.index] = decoding if is_untimed else captions.picture_bursts
    return carriers


def _packets(container: InputContainer) -> Iterator[tuple[Stream, float, float, av.Packet]]:
    """Of every stream, each with its start and end."""
    streams = {stream.index: stream for stream in container.streams if stream.time_base}
    timelines = {index: Timeline(container, stream) for index, stream in streams.items()}
    ends: dict[int, float] = defaultdict(float)
    for packet in read_packets(container, *streams.values()):
        stream, timeline = streams[index := packet.stream_index], timelines[index]
        if clock_may_restart(container) and stream.type in ("video", "audio"):
            timeline.joined(packet)
        stamp = packet.dts if packet.pts is None else packet.pts
        start = ends[index] if stamp is None else max(timeline.seconds(stamp), 0.0)
        ends[index] = start + (packet.duration or 0) * timeline.tick
        yield stream, start, round(ends[index], 6), packet


def _cues(
    stream: Stream, packets: list[tuple[float, float, bytes]], path: Path, warn: Warn
) -> list[Cue]:
    codec = _codec(stream)
    pieces = [_timed_text(data) if codec == "mov_text" else data for *_, data in packets]
    plain = substation_text if codec in ("ass", "ssa") else plain_text
    texts = map(plain, decode_each(pieces, Path(f"{path}, track {stream.index}"), warn))
    return cues_of_events((*p[:2], text) for p, text in zip(packets, texts, strict=True))


def _timed_text(sample: bytes) -> bytes:
    """MP4's has its length before it, and styles after it."""
    text = sample[2 : 2 + int.from_bytes(sample[:2])]
    return text.decode("utf-16", "replace").encode() if text.startswith(b"\xfe\xff") else text
