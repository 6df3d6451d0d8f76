"""Which shots meet a search's conditions on tags. The tagger itself is handed in."""

from collections.abc import Callable, Sequence

import numpy as np

from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.search.visual_search import VisualSearch

# For some names: (shots, names) booleans.
AssignTags = Callable[[Library, VisualSearch, Sequence[str]], np.ndarray]


def tagged_shots(
    assign: Callable[[Sequence[str]], np.ndarray], tags: Sequence[str], not_tags: Sequence[str]
) -> np.ndarray:
    """(shots,) booleans: which have all the tags and none of the excluded. `cat|dog` is either."""
    choices = [[name.strip() for name in tag.split("|")] for tag in (*tags, *not_tags)]
    if not all(map(all, choices)):
        raise UserError("a tag needs a name")
    assigned = assign([name for names in choices for name in names])
    firsts = np.cumsum([0, *map(len, choices[:-1])])
    has_any = np.logical_or.reduceat(assigned, firsts, axis=1)
    return (has_any == [True] * len(tags) + [False] * len(not_tags)).all(axis=1)
