"""Keep one scene from filling a page of hits."""

import numpy as np

# A copy in another file is worth seeing once more than another shot of the same scene is.
_OTHER_FILE_SHARE = 0.5


def spread(
    scores: np.ndarray,
    vectors: np.ndarray,
    files: np.ndarray,
    count: int,
    penalties: np.ndarray,
    cosines: tuple[float, float],
    is_likely: np.ndarray,
) -> tuple[list[int], list[float]]:
    """Pick `count` candidates; each pick costs those that look like it up to their `penalties`.

    Between the two `cosines`, keyframes go from different pictures to the same one. No penalty
    sinks a likely hit below an unlikely one. Returns their positions and their lowered scores,
    which fall down the list.
    """
    remaining = scores.astype(np.float64)
    floors = np.minimum(remaining, np.nextafter(remaining[~is_likely].max(initial=-np.inf), np.inf))
    floors[~is_likely] = -np.inf
    picked, lowered, is_open = [], [], np.ones(len(scores), bool)
    for _ in range(min(count, len(scores))):
        floored = np.where(is_open, np.maximum(remaining, floors), -np.inf)
        best = int(np.argmax(np.where(floored == floored.max(), remaining, -np.inf)))
        picked.append(best)
        lowered.append(float(floored[best]))
        is_open[best] = False
        alike = np.interp(vectors @ vectors[best], cosines, [0, 1])
        remaining -= penalties * alike * np.where(files == files[best], 1, _OTHER_FILE_SHARE)
    return picked, lowered
