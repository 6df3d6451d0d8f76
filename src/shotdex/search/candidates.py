"""Turn the best keyframes and moments of text into candidate hits, each tied to its shot."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from shotdex.library.shot_table import Shot
from shotdex.search.strength import Scale

if TYPE_CHECKING:
    from shotdex.search.moments import Moment

Span = tuple[float | None, float | None]

PICTURES = "pictures"

# Text that explains a hit this much worse than its picture is not worth showing.
_NOTEWORTHY_LEAD = -2.0


class Candidate(NamedTuple):
    """`row` is the keyframe's number. `start` is None for the whole of a file without pictures."""

    video: str
    start: float | None
    end: float | None
    score: float
    shot: Shot | None
    row: int | None
    evidence: str = PICTURES
    words: str = ""
    text: str = ""


def best_keyframes(scores: np.ndarray, shots: np.ndarray, count: int) -> np.ndarray:
    """The best keyframe of each of the `count` best shots, best first. `shots` is sorted."""
    if not len(scores):
        return np.empty(0, np.int64)
    starts = np.flatnonzero(np.diff(shots, prepend=-1))
    ends = np.append(starts[1:], len(scores))
    of_shots = np.maximum.reduceat(scores, starts)
    bar = np.partition(of_shots, -min(count, len(of_shots)))[-min(count, len(of_shots))]
    chosen = np.flatnonzero((of_shots >= bar) & np.isfinite(of_shots))
    chosen = chosen[np.argsort(-of_shots[chosen], kind="stable")][:count]
    return np.array([starts[n] + np.argmax(scores[starts[n] : ends[n]]) for n in chosen], np.int64)


def of_moment(
    table: sqlite3.Connection, moment: "Moment", scores: np.ndarray | None, scale: Scale
) -> Candidate:
    """A hit spans the moment if the text explains it best, and else the shot."""
    shot, row = _place(table, moment, scores)
    picture = -np.inf if scores is None or row is None else float(scores[row])
    strength = moment.likeness.strength()
    lead, start, end = scale.lead(picture, strength), moment.start, moment.end
    evidence = [moment.source, *([PICTURES] if scale.shows(picture) else [])]
    if lead < 0 and np.isfinite(picture):
        evidence = [PICTURES, moment.source]
    if shot and (start is None or evidence[0] == PICTURES):
        start, end = shot.start, shot.end
    found = Candidate(moment.video, start, end, scale.fused(picture, strength), shot, row)
    if evidence[0] == PICTURES and (lead < _NOTEWORTHY_LEAD or not moment.likeness.is_telling()):
        return found
    return found._replace(evidence="+".join(evidence), words=moment.words, text=moment.text)


def without_repeats(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    """Best first. A shot comes once, unless several things are said during it."""
    kept: dict[object, list[Candidate]] = defaultdict(list)
    for found in sorted(candidates, key=lambda candidate: -candidate.score):
        others = kept[found.video, found.shot]
        if not any(overlap((found.start, found.end), (other.start, other.end)) for other in others):
            others.append(found)
            yield found


def overlap(one: Span, other: Span) -> bool:
    """Spans without times overlap only each other."""
    (a, b), (c, d) = one, other
    if a is None or b is None or c is None or d is None:
        return a is None and c is None
    return a == c or (a < d and c < b)


def _place(
    table: sqlite3.Connection, moment: "Moment", scores: np.ndarray | None
) -> tuple[Shot | None, int | None]:
    """The shot and keyframe at the moment's middle; for a title, the video's best."""
    if moment.start is None or moment.end is None:
        query = """SELECT k.number, s.* FROM shots s LEFT JOIN keyframes k ON k.shot = s.number
                   WHERE video = ? ORDER BY k.number IS NULL, start, time"""
        found = table.execute(query, [moment.video]).fetchall()
        if scores is not None:
            found.sort(key=lambda row: np.inf if row[0] is None else -scores[row[0]])
    else:
        query = """SELECT k.number, s.* FROM (SELECT * FROM shots WHERE video = :video
                   AND start <= :time ORDER BY start DESC LIMIT 1) s
                   LEFT JOIN keyframes k ON k.shot = s.number ORDER BY abs(time - :time) LIMIT 1"""
        middle = (moment.start + moment.end) / 2
        found = table.execute(query, {"video": moment.video, "time": middle}).fetchall()
    return (Shot._make(found[0][1:]), found[0][0]) if found else (None, None)
