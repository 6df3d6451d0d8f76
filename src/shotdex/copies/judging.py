"""Compare the pictures along a fitted line, and weigh the evidence of each stretch."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from shotdex.copies.confirm import FINE, HALF_SAMPLE, Placed, Read, around, paired, similarity_of
from shotdex.copies.evidence import Evidence
from shotdex.copies.footage import Footage
from shotdex.copies.insets import find_insets
from shotdex.copies.registration import Overlap, overlap_of
from shotdex.copies.spans import Span
from shotdex.copies.texture import Agreement, agreement, drawn_over, steadied
from shotdex.copies.timing import runs

# What is left out as an inset has so clear an outline; neither it nor a caption hides more.
_CLEAR_OUTLINE, _MOST_HIDDEN = 0.65, 0.45
# A copy this long needs no second look.
_SURE_SECONDS = 4.0


def measure(query: Footage, read: Read, placed: Placed) -> Iterator[Span]:
    """The stretches along the line in which the pictures agree, each with its score."""
    overlap, line, _ = placed
    reference = around(query, read, line, HALF_SAMPLE)
    if not len(reference):
        return
    rows, columns = paired(similarity_of(overlap, reference, query), reference, query, line)
    if not len(rows):
        return
    ours = overlap.textures(reference[rows], FINE)
    theirs = steadied(ours, overlap.textures(query[columns], FINE, of_query=True))
    ours, theirs = _without_inset(ours, theirs, overlap, query[columns])

    def spans(
        ours: np.ndarray, theirs: np.ndarray, score: Callable[[Evidence], float]
    ) -> Iterator[Span]:
        for run in runs(_gains(agreement(ours, theirs)), longest_gap=4):
            agreed = agreement(ours[run], theirs[run])
            for part in _moving_alike(agreed) or [slice(None)]:
                seen = Evidence.of(
                    Agreement(*(values[part] for values in agreed)), overlap.share, line.speed
                )
                times = reference.times[rows[run][part]][[0, -1]] + (-HALF_SAMPLE, HALF_SAMPLE)
                moments = line.to_query(times)
                (first, last), (start, end) = moments.tolist(), line.to_reference(moments).tolist()
                yield Span(first, last, start, end, score(seen), seen)

    yield from (found := list(spans(ours, theirs, Evidence.score)))
    if any(span.is_copy and span.length > _SURE_SECONDS for span in found):
        return
    # A caption may outweigh a faint picture. Without it, two slides of one design would look the
    # same, so then only motion counts.
    if 0.03 < (drawn := drawn_over(ours, theirs)).mean() < _MOST_HIDDEN:
        yield from spans(ours * ~drawn, theirs * ~drawn, Evidence.score_by_motion)


def find_frame(
    still: Footage, frames: Footage, overlap: Overlap, neighbours: int
) -> tuple[Span, Overlap]:
    """The one of `frames` that a still picture shows, among `neighbours` around the likeliest."""

    def fitted(row: int, overlap: Overlap) -> tuple[Evidence, float, Overlap]:
        frame = frames[row : row + 1]
        for _ in range(2):
            overlap = overlap_of(overlap.refined(frame, still, FINE), frame, still) or overlap
        agreed = agreement(overlap.textures(frame, FINE), overlap.textures(still, FINE, True))
        return Evidence.of(agreed, overlap.share), float(frame.times[0]), overlap

    # Each frame is placed anew: in a pan, the placement would favour the one it was made from.
    nearest = int(similarity_of(overlap, frames, still).argmax())
    rows = np.argsort(abs(np.arange(len(frames)) - nearest))[:neighbours]
    seen, time, overlap = max((fitted(row, overlap) for row in rows), key=lambda fit: fit[0].whole)
    return Span(0.0, 0.0, time, time, seen.score_as_still(), seen), overlap


def _without_inset(
    ours: np.ndarray, theirs: np.ndarray, overlap: Overlap, query: Footage
) -> tuple[np.ndarray, np.ndarray]:
    """Blank both sides where an inset hides the copy, or it would pass for someone who walks in."""
    alike = (ours * theirs).mean(axis=(1, 2))
    some = query[alike >= alike.max() - 0.4 * abs(alike.max())].spread(8)
    for left, top, right, bottom in find_insets(some.pictures, _CLEAR_OUTLINE):
        cover = np.zeros_like(some.pictures[:1])
        cover[:, top:bottom, left:right] = 255
        hidden = overlap.cut(Footage(some.times[:1], cover), FINE, of_query=True)[0]
        inside = hidden > 127
        if not 0.04 < inside.mean() < _MOST_HIDDEN:
            continue
        if np.vdot(ours[:, inside], theirs[:, inside]) < 0.15 * (theirs[:, inside] ** 2).sum():
            visible = cv2.dilate(hidden, np.ones((7, 7))) < 128
            return ours * visible, theirs * visible
    return ours, theirs


def _gains(agreed: Agreement) -> np.ndarray:
    """How much each pair speaks for being in the copy. Blank pairs only go along with it."""
    level = np.median(np.sort(agreed.visible)[-6:])
    gains = agreed.visible - max(0.3, 0.6 * level)
    return np.where(
        agreed.blank, 0.01 * agreed.query_blank, np.where(agreed.query_blank, -0.05, gains)
    )


def _moving_alike(agreed: Agreement) -> list[slice]:
    """Where a scene goes on but its motion stops agreeing, as after a jump cut: the good parts."""
    change = np.minimum(agreed.change, 0.05) * ~agreed.query_blank
    against = change[agreed.motion < 0.25].sum()
    if against < max(0.05, 0.2 * change.sum()):
        return []
    parts = runs(np.where(change > 0.002, change * (agreed.motion - 0.5), 0), longest_gap=3)
    return [
        part
        for part in parts
        if change[part].sum() > 0.15
        and np.average(agreed.motion[part], weights=change[part]) > 0.75
    ]
