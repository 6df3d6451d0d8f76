"""Choose, from a stream's packets alone, the frames that a decoder may leave out.

Packets come in *runs*: an anchor, then the B-frames that are shown before it. No frame depends on
some of those, so leaving them out harms no other. Only the decoder knows which they are; we tell
it where it is free to skip them.
"""

import math
from collections import deque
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
# A gap this near to a doubtful cut calls for a second look.
NEAR_SECONDS = 0.3
_RARE_KEYS_SECONDS = 2.1


def can_skim(stream: VideoStream) -> bool:
    decoder = stream.codec_context
    # H.264 may give each field a packet, and a frame must not lose one of the two.
    has_fields = decoder.name == "h264" and decoder.field_order not in _WHOLE_FRAMES
    return decoder.name in _CODECS and not has_fields


def with_leave_to_skip(
    packets: Iterable[av.Packet], tick: float, until: float
) -> Iterator[tuple[av.Packet, bool]]:
    """Each packet, and whether it may be skipped. Those stamped from `until` on never may.

    A run that seems to hold a cut is kept whole, which is cheaper than coming back for it. So are
    those around a rare key frame: encoders put one at a cut, and it is a long way back to the last.
    """
    previous, size_before, key_size, stamped = 0, 0, 0, True
    near, key, whole_until = NEAR_SECONDS / tick, math.inf, -math.inf
    for (anchor, *between), ahead in _with_runs_ahead(_runs(packets), near):
        stamped &= anchor.pts is not None  # or times must be counted frame by frame
        size_beside = min(size_before, ahead[0].size) if ahead else 0
        steady = anchor.size < max(_LARGER * size_beside, _OF_KEY_FRAME * key_size)
        for packet in (anchor, *ahead):
            if packet.is_keyframe and ((packet.pts or 0) - key) * tick > _RARE_KEYS_SECONDS:
                whole_until = (packet.pts or 0) + near
        steady &= previous >= whole_until
        free: set[int] = set()
        if anchor.is_keyframe:
            key_size, key = anchor.size, anchor.pts or 0
        elif stamped and steady and not anchor.is_discard:
            stamps = [previous, *sorted(packet.pts or 0 for packet in (*between, anchor))]
            free = _dispensable(stamps, MAX_GAP_SECONDS / tick) if stamps[-1] < until else free
        yield anchor, False
        yield from ((packet, packet.pts in free) for packet in between)
        previous, size_before = anchor.pts or 0, size_before if anchor.is_keyframe else anchor.size


def _with_runs_ahead(
    runs: Iterable[list[av.Packet]], span: float
) -> Iterator[tuple[list[av.Packet], list[av.Packet]]]:
    """Each run, and the anchors after it up to the first that is more than `span` later."""
    waiting: deque[list[av.Packet]] = deque()

    def oldest() -> tuple[list[av.Packet], list[av.Packet]]:
        return waiting.popleft(), [run[0] for run in waiting]

    for run in runs:
        waiting.append(run)
        while len(waiting) > _LONGEST_RUN or (run[0].pts or 0) - (waiting[0][0].pts or 0) > span:
            yield oldest()
    while waiting:
        yield oldest()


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
