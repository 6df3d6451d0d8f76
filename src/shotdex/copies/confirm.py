"""Fit a proposal to the stored samples: place it, and time it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from shotdex.copies.footage import Footage
from shotdex.copies.registration import Overlap, is_inset, overlap_of, placement_of, tidy_overlap
from shotdex.copies.texture import similarities
from shotdex.copies.timing import Line, best_line
from shotdex.copies.voting import Hits

Read = Callable[[float, float], Footage]
"""Gives a reference's frames from one time to another."""

# Pixels a picture, when searching for a fit and when judging it.
_COARSE, FINE = 1500, 4000
# Each round of placing has its resolution, and the similarity without which it gives up.
_PLACING_ROUNDS = ((700, 0.15), (_COARSE, 0.25), (_COARSE, 0.35))
_PLACING_PAIRS = 5
# Votes cannot tell the moments of a fixed camera apart, so the search widens while the scene lasts.
_SEARCH_SECONDS = (10.0, 90.0, 900.0)
HALF_SAMPLE = 1 / 6
# A tidy placement needs no tracking if a few frames fit this well, and no rival if a few seconds
# fit this well. Otherwise it is preferred by this much.
_TIDY_FIT, _CLOSE_FIT, _TIDY_BONUS = 0.52, 0.9, 0.01
# Votes of this weight are worth a second try.
_STRONG_VOTES = 4.0


class Placed(NamedTuple):
    """`similarity` is that of the few frames that were placed."""

    overlap: Overlap
    line: Line
    similarity: float


def place(query: Footage, read: Read, hits: Hits) -> Placed | None:
    """Register the few frames that drew most votes. Most false proposals end here."""
    placed = _placed(query, read, hits)
    if placed or hits.weights.sum() < _STRONG_VOTES or not is_inset(placement_of(hits)):
        return placed
    # An inset that keeps moving has one place only for a moment.
    moments = np.unique(hits.query_times, return_inverse=True)[1]
    return _placed(query, read, hits[moments == np.bincount(moments, hits.weights).argmax()])


def _placed(query: Footage, read: Read, hits: Hits) -> Placed | None:
    moments, groups = np.unique(hits.times, return_inverse=True)
    chosen = np.sort(np.argsort(-np.bincount(groups, hits.weights))[:_PLACING_PAIRS])
    order = np.argsort(-hits.weights)
    query_moments = hits.query_times[order][np.unique(groups[order], return_index=True)[1]][chosen]
    nearby = read(moments[chosen[0]] - HALF_SAMPLE, moments[chosen[-1]] + HALF_SAMPLE)
    if not len(nearby):
        return None
    references = nearby[nearby.nearest(moments[chosen])]
    choices = query.nearest(query_moments[:, None] + np.arange(-4, 5) * 2 / 15)
    tried, choices = np.unique(choices, return_inverse=True)

    frames = query[query.nearest(query_moments)]
    overlap = overlap_of(placement_of(hits), references, frames)
    tidy = overlap and tidy_overlap(overlap, references, frames)
    if overlap and tidy:
        fits = (
            similarity_of(each, references, frames).diagonal().mean() for each in (overlap, tidy)
        )
        overlap = overlap if next(fits) > next(fits) else tidy
    for pixels, least in _PLACING_ROUNDS:
        if overlap is None:
            return None
        similarity = similarity_of(overlap, references, query[tried], pixels)
        similarity = np.take_along_axis(similarity, choices, axis=1)
        alike = similarity.max(axis=1)
        if (best := float(np.sort(alike)[-3:].mean())) < least:
            return None
        good = np.flatnonzero(alike >= 0.7 * alike.max())
        pairs = references[good], query[tried[choices[good, similarity[good].argmax(axis=1)]]]
        if overlap is tidy and best > _TIDY_FIT:  # tracking between wrong moments would spoil it
            break
        overlap = overlap_of(overlap.refined(*pairs, _COARSE), *pairs)
    time, query_time = (float(side.times[len(good) // 2]) for side in pairs)
    return Placed(overlap, Line(query_time, time), best) if overlap else None


def align(query: Footage, read: Read, placed: Placed, search_far: bool) -> Placed:
    """Improve the timing and the placement in turn, since an error in one misleads the other."""
    overlap, line, _ = placed
    nearby, best = read(line.time - 1, line.time + 1), (0.0, placed)
    frames = query.between(line.query_time - 1, line.query_time + 1)
    if len(nearby) and len(frames) and (tidy := tidy_overlap(overlap, nearby, frames.spread(6))):
        similarity, reference, timed = _searched(tidy, query, read, line, search_far)
        fit = _fit(similarity, reference, query, timed)
        best = fit + _TIDY_BONUS, placed._replace(overlap=tidy, line=timed)
        if fit > _CLOSE_FIT:
            return best[1]
    if best[0] and np.allclose(best[1].overlap.placement, overlap.placement, atol=0.002):
        line = best[1].line  # the search would be the same
    else:
        similarity, reference, line = _searched(overlap, query, read, line, search_far)
    overlap = _refined(overlap, similarity, reference, query, line)
    reference = around(query, read, line, 3.0, stretch=1.5)
    similarity, line = _timed(overlap, reference, query, line)
    if _fit(similarity, reference, query, line) < best[0]:
        return best[1]
    return placed._replace(overlap=_refined(overlap, similarity, reference, query, line), line=line)


def _searched(
    overlap: Overlap, query: Footage, read: Read, line: Line, search_far: bool
) -> tuple[np.ndarray, Footage, Line]:
    """The best line, after the similarities and the samples among which it was found."""
    for seconds in _SEARCH_SECONDS if search_far else _SEARCH_SECONDS[:1]:
        reference = around(query, read, line, seconds, stretch=1.5)
        similarity, line = _timed(overlap, reference, query, line)
        ends = line.to_reference(query.times[[0, -1]]) + np.array([-0.7, 0.7]) * seconds
        outer = similarity[(reference.times < ends[0]) | (reference.times > ends[1])].max(axis=1)
        if not len(outer) or np.quantile(outer, 0.7) < 0.75 * similarity.max():
            break
    return similarity, reference, line


def _fit(similarity: np.ndarray, reference: Footage, query: Footage, line: Line) -> float:
    """The similarity of the best few seconds along a line."""
    return float(np.sort(similarity[paired(similarity, reference, query, line)])[-12:].sum()) / 12


def similarity_of(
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


def around(query: Footage, read: Read, line: Line, seconds: float, stretch: float = 1) -> Footage:
    """The samples that the line meets, were it `stretch` times as steep, and `seconds` more."""
    start, end = line._replace(speed=line.speed * stretch).to_reference(query.times[[0, -1]])
    return read(start - seconds, end + seconds)


def paired(
    similarity: np.ndarray, reference: Footage, query: Footage, line: Line
) -> tuple[np.ndarray, np.ndarray]:
    """The samples on the line, each with the best query frame near it, as some may be dropped."""
    moments = line.to_query(reference.times)
    rows = np.flatnonzero((moments > query.times[0] - 0.08) & (moments < query.times[-1] + 0.08))
    choices = query.nearest(moments[rows, None] + np.array([0, -1, 1, -2, 2]) / 30)
    best = similarity[rows[:, None], choices].argmax(axis=1)
    return rows, choices[np.arange(len(rows)), best]


def _refined(
    overlap: Overlap, similarity: np.ndarray, reference: Footage, query: Footage, line: Line
) -> Overlap:
    rows, columns = paired(similarity, reference, query, line)
    alike = similarity[rows, columns]
    # Not by the likest pair: a placement made from one pair, even a wrong one, fits that best.
    good = np.flatnonzero(alike > 0.7 * np.sort(alike)[-4:].min(initial=1))
    if not len(good):
        return overlap
    good = good[np.unique(np.linspace(0, len(good) - 1, 8).astype(int))]
    pairs = reference[rows[good]], query[columns[good]]
    return overlap_of(overlap.refined(*pairs, FINE), *pairs) or overlap
