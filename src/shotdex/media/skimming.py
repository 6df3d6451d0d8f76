"""Choose, from a stream's packets alone, the frames that a decoder may leave out.

Packets come in *runs*: an anchor, then the B-frames that are shown before it. No frame depends on
some of those, so leaving them out harms no other. Only the decoder knows which they are; we tell
it where it is free to skip them.
"""

import itertools
from collections.abc import Iterable, Iterator

import av
from av.video.stream import VideoStream

# These decoders can be told anew for each packet. In VP9 every frame is depended on.
_CODECS = frozenset({"h264", "hevc", "mpeg1video", "mpeg2video", "mpeg4"})
_WHOLE_FRAMES = (0, 1)  # FFmpeg's field orders: unknown and progressive
# Decoded frames lie no further apart than this, which is three frames of a film.
MAX_GAP_SECONDS = 0.13
# A cut makes an anchor larger than one beside it, and a good part of a key frame's size.
_LARGER, _OF_KEY_FRAME = 1.5, 0.2
_LONGEST_RUN = 64


def can_skim(stream: VideoStream) -> bool:
    decoder = stream.codec_context
    # H.264 may give each field a packet, and a frame must not lose one of the two.
    has_fields = decoder.name == "h264" and decoder.field_order not in _WHOLE_FRAMES
    return decoder.name in _CODECS and not has_fields


def with_leave_to_skip(
    packets: Iterable[av.Packet], tick: float, until: float
) -> Iterator[tuple[av.Packet, bool]]:
    """Each packet, and whether it may be skipped. Those stamped from `until` on never may.

    A run that seems to hold a cut is kept whole, which is cheaper than coming back for it.
    """
    previous, size_before, key_size, stamped = 0, 0, 0, True
    for (anchor, *between), following in itertools.pairwise(itertools.chain(_runs(packets), [[]])):
        stamped &= anchor.pts is not None  # or times must be counted frame by frame
        size_beside = min(size_before, following[0].size) if following else 0
        steady = anchor.size < max(_LARGER * size_beside, _OF_KEY_FRAME * key_size)
        free: set[int] = set()
        if anchor.is_keyframe:
            key_size = anchor.size
        elif stamped and steady and not anchor.is_discard:
            stamps = [previous, *sorted(packet.pts or 0 for packet in (*between, anchor))]
            free = _dispensable(stamps, MAX_GAP_SECONDS / tick) if stamps[-1] < until else free
        yield anchor, False
        yield from ((packet, packet.pts in free) for packet in between)
        previous, size_before = anchor.pts or 0, size_before if anchor.is_keyframe else anchor.size


def _runs(packets: Iterable[av.Packet]) -> Iterator[list[av.Packet]]:
    run: list[av.Packet] = []
    for packet in packets:
        if run and (len(run) > _LONGEST_RUN or not _shown_before(packet, run[0])):
            yield run
            run = []
        run.append(packet)
    if run:
        yield run


def _shown_before(one: av.Packet, other: av.Packet) -> bool:
    return one.pts is not None and other.pts is not None and one.pts < other.pts


def _dispensable(stamps: list[int], gap: float) -> set[int]:
    """The inner stamps but those that must stay. Encoders too keep the middle one of a run."""
    if len(stamps) <= 2 or stamps[-1] - stamps[0] <= gap:
        return set(stamps[1:-1])
    middle = len(stamps) // 2
    return _dispensable(stamps[: middle + 1], gap) | _dispensable(stamps[middle:], gap)
