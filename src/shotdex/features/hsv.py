"""Colour, as a histogram of 18 hues by 3 saturations by 3 values."""

import cv2
import numpy as np

from shotdex.features.histogram import fit, root_histogram

HSV_BINS = 18 * 3 * 3

# OpenCV's hue counts two degrees a level, and its saturation and value reach 255.
_LEVELS = np.arange(256)
_BIN_SHARES = np.dstack([_LEVELS // 10 % 18 * 9, _LEVELS * 3 // 256 * 3, _LEVELS * 3 // 256])


def hsv_feature(rgb: np.ndarray) -> np.ndarray:
    """(162,) of unit length. Bin `9 hue + 3 saturation + value`; grey counts as the first hue."""
    shares = cv2.LUT(cv2.cvtColor(fit(rgb), cv2.COLOR_RGB2HSV), _BIN_SHARES.astype(np.uint8))
    return root_histogram(shares[..., 0] + shares[..., 1] + shares[..., 2], HSV_BINS)
