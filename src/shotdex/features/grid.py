"""What the features that describe a picture cell by cell share."""

import cv2
import numpy as np

# Divisible by both grids, 3 by 3 and 5 by 5.
WIDTH, HEIGHT = 240, 180


def squeezed(rgb: np.ndarray) -> np.ndarray:
    return cv2.resize(rgb, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def squeezed_grey(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(squeezed(rgb), cv2.COLOR_RGB2GRAY)


def cells(plane: np.ndarray, side: int) -> list[np.ndarray]:
    """The `side` by `side` cells of a squeezed picture, row by row."""
    return [cell for band in np.vsplit(plane, side) for cell in np.hsplit(band, side)]


def cell_moments(planes: list[np.ndarray], side: int) -> np.ndarray:
    """Flat float32 (cells, planes, 2): the mean and the deviation of each plane in each cell."""
    moments = [[cv2.meanStdDev(cell) for cell in cells(plane, side)] for plane in planes]
    return np.array(moments, np.float32).swapaxes(0, 1).ravel()
