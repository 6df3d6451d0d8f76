"""Which movements and framings a stretch is said to have, given how long each lasts in it."""

import numpy as np

from shotdex.shots.camerawork.framing import FRAMINGS
from shotdex.shots.camerawork.movement import MOVEMENTS

# The columns of a matrix of seconds, and the bits of a label byte from the lowest.
LABELS = (*MOVEMENTS, *FRAMINGS)

# What lasts this long counts, whatever else a take holds. The rests around a pan do not.
_LONG_SECONDS = 8.0


def label_bytes(seconds: np.ndarray, long_seconds: float = _LONG_SECONDS) -> np.ndarray:
    """(stretches,) uint8 for (stretches, LABELS) seconds."""
    held, framed = seconds >= long_seconds, seconds[:, len(MOVEMENTS) :]
    still, moves, shaken = seconds[:, 0], seconds[:, 1:4], seconds[:, 4]
    held[:, 1:4] = moves > 0
    held[:, 4] |= (shaken > 0) & (shaken >= still / 2)
    held[:, 0] |= (still > 0) & ~held[:, 1:5].any(axis=1)
    held[np.arange(len(held)), len(MOVEMENTS) + framed.argmax(axis=1)] = framed.any(axis=1)
    return np.packbits(held, axis=1, bitorder="little")[:, 0]


def names_in(byte: int, among: tuple[str, ...]) -> list[str]:
    return [name for name in among if byte >> LABELS.index(name) & 1]
