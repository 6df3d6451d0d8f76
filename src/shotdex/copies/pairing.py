"""Once a span is found: make its time exact, and tell what was done to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from shotdex.copies.confirm import Placed, Read, similarity_of
from shotdex.copies.edit_detection import framing_of, with_colours
from shotdex.copies.edits import CROPPED, INSET
from shotdex.copies.footage import Footage
from shotdex.copies.judging import measure
from shotdex.copies.landmarks import sound_differs
from shotdex.copies.query import Query
from shotdex.copies.reference import Reference
from shotdex.copies.registration import Overlap
from shotdex.copies.spans import Span
from shotdex.copies.timing import Line, exact_lines

# Frames this far apart are samples, too few to time a copy to the frame.
_SPARSE_SECONDS = 0.2
# A candidate with this score may be a copy on a line that is a little off.
_PROMISING = 0.25
# A line that moves an end by more than this is judged anew.
_ANOTHER_LINE_SECONDS = 0.1
_NORMAL_SPEED_BONUS, _SCORE_SLACK = 0.02, 0.05
# How many samples long a stretch is decoded for timing, and how many are compared at most.
_TIMING_SAMPLES, _TIMING_ROWS = 10, 40
_COMPARED_SOUND_SECONDS = 10.0


@dataclass(frozen=True)
class Pairing:
    """A window of the query, and the reference that is placed in it."""

    query: Query
    window: Footage
    reference: Reference
    placed: Placed

    def retimed(self, span: Span, supported: Callable[[Span], Span]) -> Span:
        """The span on the exact line along which motion agrees best. `supported` adds the sound."""
        moves = self.reference.info.kind == "video" and span.seen and span.seen.change
        if not moves or span.score < _PROMISING:
            return span
        # Samples are too few to be sure of another speed.
        is_unsure = span.is_copy and span.speed != 1 and _is_sparse(self.window)
        if is_unsure and (closer := self.query.closer(self.window)) and not _is_sparse(closer):
            dense = replace(self, window=closer)
            return dense.retimed(supported(dense._judged(span, self.placed.line)), supported)

        def along(line: Line) -> Span:
            start, end = line.to_reference(np.array([span.query_start, span.query_end])).tolist()
            if max(abs(start - span.start), abs(end - span.end)) < _ANOTHER_LINE_SECONDS:
                return replace(span, start=start, end=end)
            return supported(self._judged(span, line))

        def merit(each: Span) -> tuple[bool, float]:
            motion = each.seen.motion if each.seen else 0.0
            return each.is_copy, motion + _NORMAL_SPEED_BONUS * (each.speed == 1)

        # Of equals the last wins, whose speed is the finest.
        best = max(map(along, reversed(self._exact_lines(span))), key=merit)
        is_no_worse = best.score > span.score - _SCORE_SLACK and best.is_copy >= span.is_copy
        return best if is_no_worse else span

    def with_edits(self, span: Span, has_moved: bool = False) -> Span:
        """`has_moved` says that the window was shifted to follow an inset."""
        overlap, margin = self.placed.overlap, min(0.4, span.length / 4)
        inner = span.cut(span.query_start + margin, span.query_end - margin)
        source = self.reference.read(inner.start - 0.2, inner.end + 0.2).spread(6)
        frames = self.window.between(inner.query_start, inner.query_end).spread(6)
        if not (len(source) and len(frames)):
            return span
        edits = framing_of(overlap, source, frames)._replace(speed=span.speed or 1.0)
        if has_moved:  # so the query's colour pictures have it elsewhere
            cropped = (CROPPED,) * (CROPPED in edits.of_query)
            return replace(span, edits=edits._replace(of_query=(*cropped, INSET), of_source=()))
        source = self.reference.colours(inner.start, inner.end)
        frames = self.query.colours(inner.query_start, inner.query_end)
        return replace(span, edits=with_colours(edits, overlap, source, frames))

    def _judged(self, span: Span, line: Line) -> Span:
        """The span as it is found along a line, or as it was if much of it is not found."""
        again = measure(self.window, self.reference.read, self.placed._replace(line=line))
        best = max(again, key=span.shared_seconds, default=span)
        return best if best.shared_seconds(span) > 0.8 * span.length else span

    def _exact_lines(self, span: Span) -> list[Line]:
        (overlap, line, _), read = self.placed, self.reference.read
        part = self.window.between(span.query_start, span.query_end)
        if not _is_sparse(part):
            return _lines_by(line, part, read, overlap, any_speed=not span.heard)
        if span.is_copy and (closer := self.query.closer(_liveliest(part))):
            return _lines_by(line, closer, read, overlap)
        # Sound tells the time better than samples do.
        return [line] if span.heard else _lines_by(line, part, read, overlap)


def _is_sparse(footage: Footage) -> bool:
    return len(footage) > 2 and bool(np.median(np.diff(footage.times)) > _SPARSE_SECONDS)


def with_sound_edits(span: Span, reference: Reference, peaks: np.ndarray) -> Span:
    """Note whether a copy of the pictures has other sound. `peaks` are all the query's."""
    if span.heard or not (span.is_copy and span.speed and reference.info.has_sound):
        return span
    spare = max(0.0, span.length - _COMPARED_SOUND_SECONDS) / 2
    part = span.cut(span.query_start + spare, span.query_end - spare)
    ours = reference.peaks(part.start, part.end)
    ours[0] = Line(part.query_start, part.start, part.speed).to_query(ours[0])
    theirs = peaks[:, (peaks[0] >= part.query_start) & (peaks[0] <= part.query_end)]
    differs = sound_differs(ours, theirs, span.edits.speed)
    return replace(span, edits=span.edits._replace(sound_replaced=differs))


def _liveliest(part: Footage) -> Footage:
    """The few seconds that tell the time best."""
    sparse = part.thinned(3)
    if len(sparse) <= _TIMING_SAMPLES:
        return part
    steps = abs(np.diff(sparse.pictures[:, ::4, ::4].astype(np.int16), axis=0)).mean(axis=(1, 2))
    first = int(np.convolve(np.log(steps + 0.1), np.ones(_TIMING_SAMPLES), "valid").argmax())
    return part.between(*sparse.times[[first, first + _TIMING_SAMPLES]])


def _lines_by(
    line: Line, query: Footage, read: Read, overlap: Overlap, any_speed: bool = False
) -> list[Line]:
    """As `exact_lines`, by frames of the query that all belong to the copy."""
    if len(query) < 3:
        return [line]
    reference = read(*line.to_reference(query.times[[0, -1]] + (0.2, -0.2))).spread(_TIMING_ROWS)
    if len(reference) < 3:
        return [line]
    return exact_lines(similarity_of(overlap, reference, query), reference, query, line, any_speed)
