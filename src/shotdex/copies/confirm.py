"""Check a proposal against the stored samples: place it, time it, and weigh the evidence."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shotdex.copies.evidence import Evidence
from shotdex.copies.footage import Footage
from shotdex.copies.registration import Overlap, overlap_of, placement_of, plain_overlap
from shotdex.copies.spans import Span
from shotdex.copies.texture import Agreement, agreement, similarities, steadied
from shotdex.copies.timing import Line, best_line, lag_of, runs
from shotdex.copies.voting import Hits

Read = Callable[[float, float], Footage]
"""Gives a reference's frames from one time to another."""

# Pixels a picture, when searching for a fit and when judging it.
_COARSE, _FINE = 1500, 4000
# Each round of placing has its resolution, and the similarity without which it gives up.
_PLACING_ROUNDS = ((700, 0.15), (_COARSE, 0.25), (_COARSE, 0.35))
_PLACING_PAIRS = 5
# Votes cannot tell the moments of a fixed camera apart, so the search widens while the scene lasts.
_SEARCH_SECONDS = (10.0, 90.0, 900.0)
_HALF_SAMPLE = 1 / 6
_TIMING_SAMPLES = 10


class Placed(NamedTuple):
    """`similarity` is that of the few frames that were placed."""

    overlap: Overlap
    line: Line
    similarity: float


def place(query: Footage, read: Read, hits: Hits) -> Placed | None:
    """Register the few frames that drew most votes. Most false proposals end here."""
    moments, groups = np.unique(hits.times, return_inverse=True)
    chosen = np.sort(np.argsort(-np.bincount(groups, hits.weights))[:_PLACING_PAIRS])
    order = np.argsort(-hits.weights)
    query_moments = hits.query_times[order][np.unique(groups[order], return_index=True)[1]][chosen]
    nearby = read(moments[chosen[0]] - _HALF_SAMPLE, moments[chosen[-1]] + _HALF_SAMPLE)
    if not len(nearby):
        return None
    references = nearby[nearby.nearest(moments[chosen])]
    choices = query.nearest(query_moments[:, None] + np.arange(-4, 5) * 2 / 15)
    tried, choices = np.unique(choices, return_inverse=True)

    overlap = overlap_of(placement_of(hits), references, query[query.nearest(query_moments)])
    for pixels, least in _PLACING_ROUNDS:
        if overlap is None:
            return None
        similarity = _similarity(overlap, references, query[tried], pixels)
        similarity = np.take_along_axis(similarity, choices, axis=1)
        alike = similarity.max(axis=1)
        if (best := float(np.sort(alike)[-3:].mean())) < least:
            return None
        good = np.flatnonzero(alike >= 0.7 * alike.max())
        pairs = references[good], query[tried[choices[good, similarity[good].argmax(axis=1)]]]
        overlap = overlap_of(overlap.refined(*pairs, _COARSE), *pairs)
    time, query_time = (float(side.times[len(good) // 2]) for side in pairs)
    return Placed(overlap, Line(query_time, time), best) if overlap else None


def align(query: Footage, read: Read, placed: Placed, search_far: bool) -> Placed:
    """Improve the timing and the placement in turn, since an error in one misleads the other."""
    overlap, line, _ = placed
    for seconds in _SEARCH_SECONDS if search_far else _SEARCH_SECONDS[:1]:
        reference = _around(query, read, line, seconds, stretch=1.5)
        similarity, line = _timed(overlap, reference, query, line)
        ends = line.to_reference(query.times[[0, -1]]) + np.array([-0.7, 0.7]) * seconds
        outer = similarity[(reference.times < ends[0]) | (reference.times > ends[1])].max(axis=1)
        if not len(outer) or np.quantile(outer, 0.7) < 0.75 * similarity.max():
            break
    overlap = _refined(overlap, similarity, reference, query, line)
    reference = _around(query, read, line, 3.0, stretch=1.5)
    similarity, line = _timed(overlap, reference, query, line)
    return placed._replace(overlap=_refined(overlap, similarity, reference, query, line), line=line)


def measure(query: Footage, read: Read, placed: Placed) -> Iterator[Span]:
    """The stretches along the line in which the pictures agree, each with its score."""
    overlap, line, _ = placed
    reference = _around(query, read, line, _HALF_SAMPLE)
    if not len(reference):
        return
    rows, columns = _paired(_similarity(overlap, reference, query), reference, query, line)
    if not len(rows):
        return
    ours = overlap.textures(reference[rows], _FINE)
    theirs = steadied(ours, overlap.textures(query[columns], _FINE, of_query=True))
    for run in runs(_gains(agreement(ours, theirs)), longest_gap=4):
        agreed = agreement(ours[run], theirs[run])
        for part in _moving_alike(agreed) or [slice(None)]:
            seen = Evidence.of(
                Agreement(*(values[part] for values in agreed)), overlap.share, line.speed
            )
            times = reference.times[rows[run][part]][[0, -1]] + (-_HALF_SAMPLE, _HALF_SAMPLE)
            moments = line.to_query(times)
            (first, last), (start, end) = moments.tolist(), line.to_reference(moments).tolist()
            yield Span(first, last, start, end, seen.score(), seen)


def liveliest(query: Footage, span: Span) -> Footage:
    """The few seconds of a span that tell the time best."""
    part = query.between(span.query_start, span.query_end)
    sparse = part.thinned(3)
    if len(sparse) <= _TIMING_SAMPLES:
        return part
    steps = abs(np.diff(sparse.pictures[:, ::4, ::4].astype(np.int16), axis=0)).mean(axis=(1, 2))
    first = int(np.convolve(np.log(steps + 0.1), np.ones(_TIMING_SAMPLES), "valid").argmax())
    return part.between(*sparse.times[[first, first + _TIMING_SAMPLES]])


def retimed(span: Span, query: Footage, read: Read, overlap: Overlap) -> Span:
    """The span with its offset exact to a frame, by some of the query's frames within it."""
    if len(query) < 3:
        return span
    line = Line(span.query_start, span.start, span.speed)
    reference = read(*line.to_reference(query.times[[0, -1]] + (0.2, -0.2)))
    if not len(reference):
        return span

    def lag(overlap: Overlap) -> tuple[float, float]:
        return lag_of(_similarity(overlap, reference, query), line.to_query(reference.times), query)

    seconds, alike = lag(overlap)
    # In a pan, a placement that is a little off makes up for a time that is.
    if plain := plain_overlap(overlap, reference.spread(4), query.spread(4)):
        plain_seconds, plain_alike = lag(plain)
        seconds = plain_seconds if plain_alike > alike - 0.003 else seconds
    return replace(
        span, start=span.start - seconds * span.speed, end=span.end - seconds * span.speed
    )


def find_frame(
    still: Footage, frames: Footage, overlap: Overlap, neighbours: int
) -> tuple[Span, Overlap]:
    """The one of `frames` that a still picture shows, among `neighbours` around the likeliest."""

    def fitted(row: int, overlap: Overlap) -> tuple[Evidence, float, Overlap]:
        frame = frames[row : row + 1]
        for _ in range(2):
            overlap = overlap_of(overlap.refined(frame, still, _FINE), frame, still) or overlap
        agreed = agreement(overlap.textures(frame, _FINE), overlap.textures(still, _FINE, True))
        return Evidence.of(agreed, overlap.share), float(frame.times[0]), overlap

    # Each frame is placed anew: in a pan, the placement would favour the one it was made from.
    nearest = int(_similarity(overlap, frames, still).argmax())
    rows = np.argsort(abs(np.arange(len(frames)) - nearest))[:neighbours]
    seen, time, overlap = max((fitted(row, overlap) for row in rows), key=lambda fit: fit[0].whole)
    return Span(0.0, 0.0, time, time, seen.score_as_still(), seen), overlap


def _similarity(
    overlap: Overlap, reference: Footage, query: Footage, pixels: int = _COARSE
) -> np.ndarray:
    return similarities(overlap.textures(reference, pixels), overlap.textures(query, pixels, True))


def _timed(
    overlap: Overlap, reference: Footage, query: Footage, guess: Line
) -> tuple[np.ndarray, Line]:
    """The similarities, and the best line by those and by how the pictures change."""

    def with_changes(footage: Footage, of_query: bool) -> tuple[np.ndarray, np.ndarray]:
        textures = overlap.textures(footage, _COARSE, of_query)
        return textures, textures - textures[footage.nearest(footage.times - 2 / 3)]

    theirs = with_changes(query, True)
    parts = (with_changes(reference[n : n + 256], False) for n in range(0, len(reference), 256))
    looks, changes = np.concatenate([list(map(similarities, ours, theirs)) for ours in parts], 1)
    return looks, best_line(looks, changes, reference, query, guess)


def _around(query: Footage, read: Read, line: Line, seconds: float, stretch: float = 1) -> Footage:
    """The samples that the line meets, were it `stretch` times as steep, and `seconds` more."""
    start, end = line._replace(speed=line.speed * stretch).to_reference(query.times[[0, -1]])
    return read(start - seconds, end + seconds)


def _paired(
    similarity: np.ndarray, reference: Footage, query: Footage, line: Line
) -> tuple[np.ndarray, np.ndarray]:
    """The samples on the line, each with the best query frame near it, as some may be dropped."""
    moments = line.to_query(reference.times)
    rows = np.flatnonzero((moments > query.times[0] - 0.08) & (moments < query.times[-1] + 0.08))
    choices = query.nearest(moments[rows, None] + np.array([0, -1, 1]) / 15)
    best = similarity[rows[:, None], choices].argmax(axis=1)
    return rows, choices[np.arange(len(rows)), best]


def _refined(
    overlap: Overlap, similarity: np.ndarray, reference: Footage, query: Footage, line: Line
) -> Overlap:
    rows, columns = _paired(similarity, reference, query, line)
    alike = similarity[rows, columns]
    # Not by the likest pair: a placement made from one pair, even a wrong one, fits that best.
    good = np.flatnonzero(alike > 0.7 * np.sort(alike)[-4:].min(initial=1))
    if not len(good):
        return overlap
    good = good[np.unique(np.linspace(0, len(good) - 1, 8).astype(int))]
    pairs = reference[rows[good]], query[columns[good]]
    return overlap_of(overlap.refined(*pairs, _FINE), *pairs) or overlap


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
