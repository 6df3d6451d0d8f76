"""Texture, as the response to Gabor filters of six orientations on a grid of 3 by 3."""

import cv2
import numpy as np

from shotdex.features.grid import cell_moments, squeezed_grey

ORIENTATIONS = 6
WAVELENGTH, SIGMA = 6.0, 3.0

_OFFSETS = np.arange(-9, 10)


def _kernel(angle: float) -> np.ndarray:
    """Complex, and blind to brightness."""
    x, y = np.meshgrid(_OFFSETS, _OFFSETS)
    envelope = np.exp(-(x**2 + y**2) / (2 * SIGMA**2))
    envelope /= envelope.sum()
    wave = np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / WAVELENGTH)
    return envelope * (wave - (envelope * wave).sum())


_KERNELS = [_kernel(np.pi * n / ORIENTATIONS) for n in range(ORIENTATIONS)]


def gabor_feature(rgb: np.ndarray) -> np.ndarray:
    """(108,): cell by cell, the mean and deviation of each orientation's magnitude.

    The first orientation answers to upright stripes, and each next one is turned by 30 degrees.
    """
    grey = squeezed_grey(rgb).astype(np.float32) / 255
    magnitudes = [
        cv2.magnitude(cv2.filter2D(grey, -1, kernel.real), cv2.filter2D(grey, -1, kernel.imag))
        for kernel in _KERNELS
    ]
    return cell_moments(magnitudes, 3)
