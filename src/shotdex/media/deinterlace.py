"""Take the combing out of interlaced pictures, for people to watch."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, groupby

import av
import av.filter


def deinterlaced(pictures: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """One picture for each, at the same time. Those not flagged as interlaced are untouched."""
    for (is_interlaced, *shape), alike in groupby(
        pictures, lambda p: (p.interlaced_frame, p.width, p.height, p.format.name)
    ):
        if is_interlaced:
            yield from _filtered(alike, *shape)
        else:
            yield from alike


def _filtered(
    pictures: Iterable[av.VideoFrame], width: int, height: int, pixels: str
) -> Iterator[av.VideoFrame]:
    graph, stamps = av.filter.Graph(), deque[tuple[int | None, int]]()
    graph.threads = 1
    source = graph.add_buffer(width=width, height=height, format=pixels, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink"))
    for picture in chain(pictures, [None]):
        if picture is not None:  # the filter would count time in fields
            stamps.append((picture.pts, picture.duration))
        graph.vpush(picture)
        with suppress(BlockingIOError, EOFError):  # it looks one picture ahead
            whole = graph.vpull()
            whole.pts, whole.duration = stamps.popleft()
            yield whole
