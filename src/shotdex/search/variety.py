"""Keep one scene from filling a page of hits."""

import numpy as np

# Between these similarities two keyframes go from different pictures to the same one.
_DIFFERENT, _SAME = 0.85, 0.95
# A copy in another file is worth seeing once more than another shot of the same scene is.
_OTHER_FILE_SHARE = 0.5


def spread(
    scores: np.ndarray, vectors: np.ndarray, files: np.ndarray, count: int, penalty: float
) -> tuple[list[int], list[float]]:
    """Pick `count` candidates; each pick costs those that look like it up to `penalty`.

    Returns their positions and their lowered scores, which fall down the list.
    """
    remaining = scores.astype(np.float64)
    picked, lowered = [], []
    for _ in range(min(count, len(scores))):
        best = int(np.argmax(remaining))
        picked.append(best)
        lowered.append(float(remaining[best]))
        alike = np.clip((vectors @ vectors[best] - _DIFFERENT) / (_SAME - _DIFFERENT), 0, 1)
        remaining -= penalty * alike * np.where(files == files[best], 1, _OTHER_FILE_SHARE)
        remaining[best] = -np.inf
    return picked, lowered
