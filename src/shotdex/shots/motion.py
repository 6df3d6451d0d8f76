"""How much of the change between two frames motion cannot explain."""

import cv2
import numpy as np

from shotdex.shots.sketch import halve

SEARCH = 2  # pixels each way
BLOCK = 4
FLAT = 32  # textures take 6 bits, so that four rows of differences add up within a byte


def detail(pictures: np.ndarray) -> np.ndarray:
    """The finest band of a stack of 8-bit pictures, shape (frames, height, width), as int16."""
    count, height, width = pictures.shape
    padded = np.concatenate([pictures[:, :1], pictures, pictures[:, -1:]], axis=1)
    band = cv2.Laplacian(padded.reshape(-1, width), cv2.CV_16S, borderType=cv2.BORDER_REPLICATE)
    return band.reshape(count, height + 2, width)[:, 1:-1]


def texture(band: np.ndarray) -> np.ndarray:
    """Detail with its strength flattened, so that a change of lighting leaves it much the same."""
    count, height, width = band.shape
    signed = band.reshape(-1, width)
    local = halve(halve(cv2.convertScaleAbs(signed)))
    local = local.repeat(4, axis=1).repeat(4, axis=0)
    scale = cv2.addWeighted(cv2.convertScaleAbs(signed), 1, local, 1, 6, dtype=cv2.CV_16S)
    flattened = cv2.divide(signed, scale, scale=FLAT - 1) + FLAT
    return flattened.clip(0, 2 * FLAT - 1).astype(np.uint8).reshape(count, height, width)


def mismatch(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Match blocks between pairs of textures; returns five measures a pair, 0 for a full match."""
    count, height, width = after.shape
    # With frames on the last axis, every shift is a slice and every sum a vector addition.
    source, target = (cv2.transpose(x.reshape(count, -1)) for x in (before, after))
    source, target = source.reshape(height, width, count), target.reshape(height, -1)
    padded = np.pad(source, ((SEARCH, SEARCH), (SEARCH, SEARCH), (0, 0)), mode="edge")
    padded = padded.reshape(len(padded), -1)

    def cost(other: np.ndarray) -> np.ndarray:
        rows = cv2.absdiff(target, other).reshape(-1, BLOCK, width * count)
        rows = rows.sum(axis=1, dtype=np.uint8).reshape(-1, BLOCK, count)
        return rows.sum(axis=1, dtype=np.uint16)

    shifts = range(2 * SEARCH + 1)
    costs = np.stack(
        [
            cost(padded[y : y + height, x * count : (x + width) * count])
            for y in shifts
            for x in shifts
        ]
    )
    best = costs.min(axis=0).astype(np.float32)
    chance = costs.mean(axis=0, dtype=np.float32) + 8
    ranked = np.sort((best / chance).T, axis=1)
    blocks, total = len(best), chance.sum(axis=0)
    return np.stack(
        [
            best.sum(axis=0) / total,
            costs[len(costs) // 2].sum(axis=0, dtype=np.float32) / total,
            costs.sum(axis=1, dtype=np.uint32).min(axis=0) / total,
            ranked[:, blocks // 4],
            ranked[:, 3 * blocks // 4],
        ],
        axis=1,
    )
