"""Read CEA-608 closed captions: from a track, from among a video's pictures, or from an SCC file.

They travel as triplets of a marker and two bytes. FFmpeg turns those into text, but would have to
decode every picture to find them, and mixes the two channels of a field.
"""

import io
import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import cast

import av
from av.subtitles.subtitle import AssSubtitle
from av.video.codeccontext import VideoCodecContext

from shotdex.errors import UserError, unreadable
from shotdex.inputs.limits import SUBTITLES
from shotdex.inputs.subtitle_files import Event, substation_text
from shotdex.inputs.text import Warn, note_once, read_text
from shotdex.inputs.transcripts import Cue, cues_of_events
from shotdex.media.timecode import parse_time_code, time_code_of

# A time in seconds, and the triplets that are sent then.
Burst = tuple[float, bytes]

CAPTIONED_CODECS = ("mpeg2video", "h264", "hevc", "av1")

# What precedes the captions: ATSC A/53 in MPEG-2, the same in an SEI message, and a DVD's.
_A53_MARKS, _DVD_MARK = (
    (b"\x00\x01\xb2GA94\x03", b"\xb5\x00\x31GA94\x03"),
    b"\x00\x01\xb2CC\x01\xf8",
)
# A caption distribution packet, up to its count of triplets.
_CDP = re.compile(rb"\x96\x69.{5}(?:\x71.{4})?\x72([\xe0-\xff])", re.DOTALL)
_SCC_LINE = re.compile(r"(?mi)^(\d\d:\d\d:\d\d[:;.,]\d\d)((?:[ \t]+[0-9a-f]{4}\b)+)")
_BASE, _FRAME_SECONDS = 30, 1001 / 30000
_SAMPLES, _SAMPLE_BYTES = 8, 1 << 21

_FIELD_1, _FIELD_2, _SECOND_CHANNEL = 0xFC, 0xFD, 0x08
_COMMANDS, _ERASE_SCREEN = (0x14, 0x15), b"\x14\x2c"
_STARTS_CAPTIONS, _STARTS_TEXT = (0x20, 0x25, 0x26, 0x27, 0x29), (0x2A, 0x2B)
_RCWT_HEADER = b"\xcc\xcc\xed\xff\x00\x60\x00\x01\x00\x00\x00"
_USUAL_SECONDS = 4.0  # for a caption that is never erased, or in the packet that shows it


def may_have_captions(path: Path) -> bool:
    """From a few samples of the file's bytes: a captioned stream has the mark in every picture."""
    try:
        with path.open("rb") as file:
            step = max(path.stat().st_size // _SAMPLES, _SAMPLE_BYTES)
            for start in range(0, _SAMPLES * step, step):
                file.seek(start)
                sample = file.read(_SAMPLE_BYTES)
                if any(mark in sample for mark in (*_A53_MARKS, _DVD_MARK)):
                    return True
    except OSError as error:
        raise unreadable(error) from error
    return False


def picture_bursts(seconds: float, picture: bytes) -> Iterator[Burst]:
    """From a picture that is still compressed."""
    for mark in _A53_MARKS:
        for found in re.finditer(re.escape(mark) + rb"(.).", picture, re.DOTALL):
            if found[1][0] & 0x40:  # else they are to be ignored
                yield seconds, picture[found.end() : found.end() + 3 * (found[1][0] & 0x1F)]
    # A DVD has those of a whole group of pictures at its start, with both fields of each frame.
    if (start := picture.find(_DVD_MARK) + len(_DVD_MARK)) >= len(_DVD_MARK):
        fields = re.match(rb"(.)((?:[\xfe\xff]..[\xfe\xff]..)*)", picture[start:], re.DOTALL)
        order = (_FIELD_1, _FIELD_2) if fields and fields[1][0] & 0x80 else (_FIELD_2, _FIELD_1)
        for n, pair in enumerate(re.findall(rb".(..)", fields[2], re.DOTALL) if fields else ()):
            yield seconds + n // 2 * _FRAME_SECONDS, bytes([order[n % 2]]) + pair


def decoded_bursts(decoder: VideoCodecContext, seconds: float, picture: bytes) -> Iterator[Burst]:
    """For pictures that have no timestamps, whose order only a decoder knows."""
    with suppress(av.FFmpegError):
        for frame in decoder.decode(av.Packet(picture)):
            if found := frame.side_data.get("A53_CC"):
                yield seconds, bytes(found)


def ancillary_bursts(seconds: float, packet: bytes) -> Iterator[Burst]:
    """From MXF's ancillary data (SMPTE 436M)."""
    for found in _CDP.finditer(packet):
        yield seconds, packet[found.end() : found.end() + 3 * (found[1][0] & 0x1F)]


def without_padding(bursts: Iterable[Burst]) -> list[Burst]:
    """Most of what is sent is empty, or is CEA-708's, which repeats the same words."""
    pairs = (
        (seconds, triplet)
        for seconds, triplets in bursts
        for triplet in re.findall(b"...", triplets, re.DOTALL)
    )
    return [
        (s, t) for s, t in pairs if t[0] | 0xF8 in (_FIELD_1, _FIELD_2) and (t[1] | t[2]) & 0x7F
    ]


def read_scc(path: Path, warn: Warn = note_once, origin: float = 0.0) -> list[Cue]:
    """The cues of every channel. Its time codes count 29.97 frames a second, a pair to a frame.

    `origin` is the time code at which the video starts, as seconds on a clock.
    """
    text, bursts = read_text(path, SUBTITLES, warn), list[Burst]()
    start = time_code_of(round(_BASE * origin), _BASE, drop_frame=False)
    for label, words in _SCC_LINE.findall(text):
        if not (code := parse_time_code(label)):
            raise UserError(f"{path}: {label} is no time code")
        first = code._replace(base=_BASE).number - start._replace(drop_frame=code.drop_frame).number
        for frame, word in enumerate(words.split(), first):
            bursts.append((max(frame, 0) * _FRAME_SECONDS, bytes([_FIELD_1]) + bytes.fromhex(word)))
    if not bursts and not text.startswith("Scenarist_SCC"):
        raise UserError(f"{path} has no timed lines of captions")
    return [cue for cues in decode_captions(bursts).values() for cue in cues]


def decode_captions(bursts: Iterable[Burst]) -> dict[str, list[Cue]]:
    """The cues of each of cc1 to cc4 that has any, from bursts in the order of sending."""
    channels = _channels(without_padding(bursts))
    tracks = {f"cc{n}": cues_of_events(_events(pairs)) for n, pairs in sorted(channels.items())}
    return {name: cues for name, cues in tracks.items() if cues}


def _channels(bursts: Iterable[Burst]) -> dict[int, list[Burst]]:
    """Each channel's pairs as if it were the first, without programme data and text pages."""
    channels: dict[int, list[Burst]] = defaultdict(list)
    current: dict[int, int | None] = {_FIELD_1: 1, _FIELD_2: None}
    in_text_mode = set[int]()
    for seconds, (marker, high, low) in bursts:
        field, high, low = marker | 0xF8, high & 0x7F, low & 0x7F
        if 0 < high < 0x10:
            current[field] = None
        elif 0x10 <= high < 0x20:
            current[field] = 1 + 2 * (field == _FIELD_2) + bool(high & _SECOND_CHANNEL)
            high &= ~_SECOND_CHANNEL
        if not (channel := current[field]):
            continue
        if high in _COMMANDS and low in _STARTS_TEXT:
            in_text_mode.add(channel)
        elif high in _COMMANDS and low in _STARTS_CAPTIONS:
            in_text_mode.discard(channel)
        if channel not in in_text_mode:
            channels[channel].append((seconds, bytes([high, low])))
    return channels


def _events(pairs: list[Burst]) -> Iterator[Event]:
    """The decoder tells times only if it is given a container, of which RCWT is the simplest."""
    pairs = [*pairs, (pairs[-1][0] + _USUAL_SECONDS, _ERASE_SCREEN)]
    times = accumulate((seconds for seconds, _ in pairs), max)  # a long line holds up the next
    packed = b"".join(
        struct.pack("<qHB", round(1000 * seconds), 1, _FIELD_1) + bytes(map(_odd, pair))
        for seconds, (_, pair) in zip(times, pairs, strict=True)
    )
    with av.open(io.BytesIO(_RCWT_HEADER + packed), "r", format="rcwt") as container:
        decoder = container.streams.subtitles[0].codec_context
        for packet in container.demux():
            if packet.size and (shown := decoder.decode2(packet)):
                start = round(max(shown.pts, 0) / av.time_base, 3)
                end = round(start + (shown.end_display_time / 1000 or _USUAL_SECONDS), 3)
                for line in cast(list[AssSubtitle], shown.rects):
                    yield start, end, substation_text(line.ass.decode(errors="replace"))


def _odd(byte: int) -> int:
    """With its parity bit."""
    return byte | 0x80 * (byte.bit_count() % 2 == 0)
