"""What the classic whole-picture features share: their picture size and their scaling."""

import cv2
import numpy as np

LONG_SIDE = 320


def fit(rgb: np.ndarray) -> np.ndarray:
    """Shrink a picture so that its long side is at most `LONG_SIDE`."""
    scale = LONG_SIDE / max(rgb.shape[:2])
    if scale >= 1:
        return rgb
    size = [max(1, round(side * scale)) for side in rgb.shape[1::-1]]
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def root_histogram(codes: np.ndarray, bins: int) -> np.ndarray:
    """(bins,) float32: the root of each code's share, so of unit length; zeros for no codes."""
    counts = np.bincount(codes.ravel(), minlength=bins)
    return np.sqrt(counts / max(codes.size, 1)).astype(np.float32)
