"""Shape, as a histogram of the directions of Canny edges on a grid of 3 by 3."""

import cv2
import numpy as np

from shotdex.features.grid import cells, squeezed_grey

DIRECTIONS = 8
_WEAK, _STRONG = 50, 120


def edge_feature(rgb: np.ndarray) -> np.ndarray:
    """(72,): cell by cell, the share of pixels on an edge of each direction.

    The first direction is upright, and each next one is turned by 22.5 degrees.
    """
    grey = cv2.GaussianBlur(squeezed_grey(rgb), (0, 0), 1)
    across, down = cv2.spatialGradient(grey)
    on_edge = cv2.Canny(across, down, _WEAK, _STRONG, L2gradient=True) > 0
    turns = np.rint(np.arctan2(down, across) / np.pi * DIRECTIONS).astype(np.int64) % DIRECTIONS
    shares = [
        np.bincount(cell.ravel(), minlength=DIRECTIONS + 1)[:DIRECTIONS] / cell.size
        for cell in cells(np.where(on_edge, turns, DIRECTIONS), 3)
    ]
    return np.concatenate(shares, dtype=np.float32)
