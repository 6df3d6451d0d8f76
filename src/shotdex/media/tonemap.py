"""Turn HDR pictures into ordinary ones (ITU-R BT.2100 in, BT.709 out)."""

from functools import cache

import cv2
import numpy as np

PQ, HLG = 16, 18  # transfer characteristics, as ITU-T H.273 numbers them

_PAPER_WHITE_NITS = 203
_KNEE = 0.7
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def tone_map(rgb16: np.ndarray, transfer: int) -> np.ndarray:
    """Map (rows, columns, 3) uint16 signal values to uint8 RGB."""
    light = cv2.transform(_light_of_signal(transfer)[rgb16 >> 6], _BT2020_TO_BT709)
    return _signal_of_light()[np.clip(light * 4096, 0, 32767).astype(np.int16)]


@cache
def _light_of_signal(transfer: int) -> np.ndarray:
    """Display light, with paper white at 1, for each 10-bit signal value."""
    signal = np.linspace(0, 1, 1024)
    if transfer == PQ:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        nits = 10000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    return (nits / _PAPER_WHITE_NITS).astype(np.float32)


@cache
def _signal_of_light() -> np.ndarray:
    """8-bit signal for light in steps of 1/4096; highlights roll off instead of clipping."""
    light = np.arange(32768) / 4096
    excess = np.maximum(light - _KNEE, 0)
    rolled = np.minimum(light, _KNEE) + (1 - _KNEE) * excess / (excess + 1 - _KNEE)
    return np.round(255 * rolled ** (1 / 2.4)).astype(np.uint8)
