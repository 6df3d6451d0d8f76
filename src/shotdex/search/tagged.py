"""Which shots meet a search's conditions on tags. The tagger itself is handed in."""

from collections.abc import Callable, Sequence

import numpy as np

from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.search.keyframe_scoring import Query, Scores
from shotdex.search.syntax import Conditions
from shotdex.search.visual_search import VisualSearch

# For names and the numbers of shots, or None for all: (shots, names) booleans.
Assign = Callable[[Sequence[str], np.ndarray | None], np.ndarray]
AssignTags = Callable[[Library, VisualSearch, Sequence[str], np.ndarray | None], np.ndarray]

_LEAST_TRIED, _TRIED_FOR_A_HIT = 600, 4


def tagged_shots(
    assign: Assign,
    pictures: VisualSearch,
    conditions: Conditions,
    scores: Scores | None,
    allowed: np.ndarray | None,
    heard: Sequence[int],
    top: int,
) -> set[int]:
    """The numbers of the shots that have all the tags and none of the excluded.

    In a large library, of those that are `heard`, or that best fit the query, the tags, or both.
    """
    names = list(dict.fromkeys([*conditions.tags, *conditions.not_tags]))
    if not all(name.strip() for name in names):
        raise UserError("a tag needs a name")
    tried = None
    if scores and pictures.index.is_large:
        count = _LEAST_TRIED + _TRIED_FOR_A_HIT * top
        rows = _promising(pictures, conditions, scores, allowed, count)
        tried = np.union1d(pictures.index.shots[rows], np.array(heard, int))
    assigned = assign(names, tried)
    wanted, unwanted = (
        assigned[:, list(map(names.index, side))] for side in (conditions.tags, conditions.not_tags)
    )
    meeting = np.flatnonzero(wanted.all(axis=1) & ~unwanted.any(axis=1))
    return set((meeting if tried is None else tried[meeting]).tolist())


def _promising(
    pictures: VisualSearch,
    conditions: Conditions,
    scores: Scores,
    allowed: np.ndarray | None,
    count: int,
) -> np.ndarray:
    index, found = pictures.index, [scores.shortlist(count, allowed)]
    towards = np.zeros(index.vectors.shape[1])
    for sign, names in ((1, conditions.tags), (-1, conditions.not_tags)):
        for vector in pictures.for_one.texts(names):
            of_tag = Scores(index, Query(vector))
            towards += sign * vector / max(of_tag.spread, 1e-9)
            found += [of_tag.shortlist(count, allowed)] if sign > 0 else []
    return np.concatenate([*found, scores.shortlist(count, allowed, towards)])
