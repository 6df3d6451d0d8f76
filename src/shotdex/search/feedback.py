"""Move pictures down that show what a query excludes, or resemble hits marked wrong."""

from collections.abc import Sequence

import numpy as np

from shotdex.search.scoring import standardised

# In standard deviations of the query's scores, for each deviation of likeness.
EXCLUSION_WEIGHT = 0.6
WRONG_WEIGHT = 0.25


def exclusion_penalty(
    vectors: np.ndarray, wanted: np.ndarray | None, excluded: np.ndarray
) -> np.ndarray:
    """(keyframes,) for the vectors of the query's words and of those that it excludes.

    Only what sets them apart counts: in "animal -cat", being an animal must cost nothing.
    """
    if wanted is not None:
        excluded = excluded - np.outer(excluded @ wanted, wanted)
    shown = np.max([standardised(vectors @ direction) for direction in excluded], axis=0)
    return EXCLUSION_WEIGHT * shown


def wrong_penalty(vectors: np.ndarray, wrong: Sequence[np.ndarray]) -> np.ndarray:
    """(keyframes,) for each wrong shot's keyframe vectors."""
    return WRONG_WEIGHT * standardised((vectors @ np.concatenate(wrong).T).max(axis=1))
