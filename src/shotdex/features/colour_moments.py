"""Colour, as the moments of hue, saturation and value on a grid of 5 by 5."""

import cv2
import numpy as np

from shotdex.features.grid import cell_moments, squeezed


def colour_feature(rgb: np.ndarray) -> np.ndarray:
    """(150,): cell by cell, each channel's mean and deviation, on a scale from 0 to 1."""
    hsv = cv2.cvtColor(squeezed(rgb), cv2.COLOR_RGB2HSV_FULL)
    return cell_moments(list(cv2.split(hsv)), 5) / 255
