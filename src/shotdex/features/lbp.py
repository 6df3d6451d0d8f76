"""Local binary patterns: texture, as how each pixel compares with its eight neighbours."""

import numpy as np

from shotdex.features.histogram import fit, root_histogram

LBP_BINS = 256

# Rows down and columns across to the neighbour of each bit: clockwise from the top left.
_NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))


def to_grey(rgb: np.ndarray) -> np.ndarray:
    """0.299 R + 0.587 G + 0.114 B, rounded; in whole numbers, so the same on every machine."""
    red, green, blue = (rgb[..., channel].astype(np.int32) for channel in range(3))
    return ((299 * red + 587 * green + 114 * blue + 500) // 1000).astype(np.uint8)


def lbp_codes(rgb: np.ndarray) -> np.ndarray:
    """(rows - 2, columns - 2) uint8. A bit is set where its neighbour is at least as bright."""
    grey = to_grey(rgb)
    centre = grey[1:-1, 1:-1]
    rows, columns = centre.shape
    codes = np.zeros_like(centre)
    for bit, (down, across) in enumerate(_NEIGHBOURS):
        neighbour = grey[1 + down :, 1 + across :][:rows, :columns]
        codes |= (neighbour >= centre) * np.uint8(1 << bit)
    return codes


def lbp_feature(rgb: np.ndarray) -> np.ndarray:
    """(256,) of unit length: the histogram of a whole picture, shrunk first."""
    return root_histogram(lbp_codes(fit(rgb)), LBP_BINS)
