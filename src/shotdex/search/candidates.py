"""Turn the best keyframes and moments of text into candidate hits, each tied to its shot."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from shotdex.search.keyframe_scoring import Scores
from shotdex.search.score_fusion import Scale
from shotdex.shots.table import Shot
from shotdex.text.windows import without_overlaps

if TYPE_CHECKING:
    from shotdex.search.moments import Moment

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


def of_moments(
    table: sqlite3.Connection, moments: Sequence["Moment"], scores: Scores | None, scale: Scale
) -> Iterator[Candidate]:
    """Each at the shot and keyframe at its middle; a title at the video's best."""
    places = [_places(table, moment) for moment in moments]
    rows = sorted({row for found in places for row, *_ in found if row is not None})
    known = dict(zip(rows, scores[np.array(rows, int)].tolist(), strict=True)) if scores else {}
    for moment, found in zip(moments, places, strict=True):
        row, *shot = max(found, key=lambda place: known.get(place[0], -np.inf), default=[None])
        # No picture may lift a misheard name above the name itself.
        picture = -np.inf if moment.is_misheard else known.get(row, -np.inf)
        yield _of_moment(moment, Shot._make(shot) if shot else None, row, picture, scale)


def _of_moment(
    moment: "Moment", shot: Shot | None, row: int | None, picture: float, scale: Scale
) -> Candidate:
    """A hit spans the moment if the text explains it best, and else the shot."""
    text_score = moment.similarity.score()
    lead, start, end = scale.lead(picture, text_score), moment.start, moment.end
    evidence = [moment.source, *([PICTURES] if scale.shows(picture) else [])]
    if lead < 0 and np.isfinite(picture):
        evidence = [PICTURES, moment.source]
    if shot and (start is None or evidence[0] == PICTURES):
        start, end = shot.start, shot.end
    found = Candidate(moment.video, start, end, scale.fused(picture, text_score), shot, row)
    if evidence[0] == PICTURES and (lead < _NOTEWORTHY_LEAD or not moment.similarity.is_telling()):
        return found
    return found._replace(evidence="+".join(evidence), words=moment.words, text=moment.text)


def without_repeats(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    """Best first. A shot comes once, unless several things are said during it."""
    ranked = sorted(candidates, key=lambda found: -found.score)
    return without_overlaps(ranked, lambda c: ((c.video, c.shot), (c.start, c.end)))


def _places(table: sqlite3.Connection, moment: "Moment") -> list[tuple]:
    """The keyframes that may stand for a moment: each one's number, then its shot's fields."""
    if moment.start is None or moment.end is None:
        query = """SELECT k.number, s.* FROM shots s LEFT JOIN keyframes k ON k.shot = s.number
                   WHERE video = ? ORDER BY k.number IS NULL, start, time"""
        return table.execute(query, [moment.video]).fetchall()
    query = """SELECT k.number, s.* FROM (SELECT * FROM shots WHERE video = :video
               AND start <= :time ORDER BY start DESC LIMIT 1) s
               LEFT JOIN keyframes k ON k.shot = s.number ORDER BY abs(time - :time) LIMIT 1"""
    middle = (moment.start + moment.end) / 2
    return table.execute(query, {"video": moment.video, "time": middle}).fetchall()
