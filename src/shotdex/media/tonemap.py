"""Turn HDR and wide-gamut pictures into ordinary ones (ITU-R BT.2100 or P3 in, BT.709 out)."""

from functools import cache

import cv2
import numpy as np

from shotdex.media.colour import BT2020, HLG, PQ, WIDE_GAMUTS, to_bt709, to_light

_PAPER_WHITE_NITS = 203
_KNEE = 0.7
_DISPLAY_GAMMA = 2.4
_LIGHT_STEPS = 4096


def needs_mapping(transfer: int, primaries: int) -> bool:
    return transfer in (PQ, HLG) or primaries in WIDE_GAMUTS


def tone_map(rgb16: np.ndarray, transfer: int, primaries: int) -> np.ndarray:
    """Map (rows, columns, 3) uint16 signal values to uint8 RGB."""
    is_hdr = transfer in (PQ, HLG)
    gamut = to_bt709(primaries if primaries in WIDE_GAMUTS else BT2020)
    light = cv2.transform(_light_of_signal(transfer)[rgb16 >> 6], gamut)
    if not is_hdr:  # the table is too coarse for the shadows of an ordinary picture
        return cv2.convertScaleAbs(cv2.pow(np.maximum(light, 0), 1 / _DISPLAY_GAMMA), alpha=255)
    return _signal_of_light()[np.clip(light * _LIGHT_STEPS, 0, 32767).astype(np.int16)]


@cache
def _light_of_signal(transfer: int) -> np.ndarray:
    """Display light, with paper white at 1, for each 10-bit signal value."""
    signal = np.linspace(0, 1, 1024)
    if transfer not in (PQ, HLG):
        return (signal**_DISPLAY_GAMMA).astype(np.float32)
    light = to_light(signal, transfer)
    nits = 10000 * light if transfer == PQ else 1000 * light**1.2
    return (nits / _PAPER_WHITE_NITS).astype(np.float32)


@cache
def _signal_of_light() -> np.ndarray:
    """8-bit signal for each step of light; highlights roll off instead of clipping."""
    light = np.arange(32768) / _LIGHT_STEPS
    excess = np.maximum(light - _KNEE, 0)
    rolled = np.minimum(light, _KNEE) + (1 - _KNEE) * excess / (excess + 1 - _KNEE)
    return np.round(255 * rolled ** (1 / _DISPLAY_GAMMA)).astype(np.uint8)
