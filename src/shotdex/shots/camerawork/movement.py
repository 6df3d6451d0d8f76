"""Name the camera's movement from the steps of the background."""

from itertools import groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

MOVEMENTS = ("still", "pan", "tilt", "zoom", "handheld")

# Distances are in picture sizes, or for a zoom in the logarithm of the scale; speeds are those in
# a second. Each triple is for a pan, a tilt and a zoom.
_SLOWEST, _SHORTEST = 0.004, (0.04, 0.03, 0.04)
# A move counts only if it is this share of each other one at that time. Otherwise it is a slant,
# or the shift that comes of zooming on something off centre.
_LEAST_SHARES = ((0, 0.4, 0.5), (0.4, 0, 0.5), (0.2, 0.2, 0))
# A hand sways, so it must go this many times as far, and further the more it shakes.
_FURTHER_BY_HAND, _SHAKE_SECONDS, _MOST_SWAY = 2.0, 3.0, 0.2
# It shakes where the speed zigzags by this much, so many times within so many steps.
_LEAST_SHAKE, _ZIGZAGS, _SHAKE_STEPS = 0.003, 2, 7
# Doubled frames and parallax make a smooth move's speeds across and down zigzag too, by these
# shares of its speeds.
_JUDDER = np.array([(0.3, 0.04), (0.04, 0.3), (0.2, 0.2)])


def movements(seconds: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """(steps, MOVEMENTS) booleans, for steps that take these seconds. A lost step has none."""
    found = np.zeros((len(steps), len(MOVEMENTS)), bool)
    if (known := ~np.isnan(steps[:, 0])).any():
        speeds = steps[known] / seconds[known, None]
        shake = _shake(speeds)
        # A median of three drops the odd step that followed a subject.
        around = sliding_window_view(np.pad(speeds, ((1, 1), (0, 0)), "reflect"), 3, axis=0)
        steady = np.sort(around)[:, :, 1]
        moves = [_moves(seconds[known], steady, shake, axis) for axis in range(3)]
        moving = np.column_stack([*moves, shake > _LEAST_SHAKE])
        found[known] = np.column_stack([~moving.any(axis=1), moving])
    return found


def _shake(speeds: np.ndarray) -> np.ndarray:
    """By how much the speed zigzags around each step."""
    if len(speeds) < _ZIGZAGS + 2:
        return np.zeros(len(speeds))
    change = np.diff(speeds[:, :2], axis=0)
    zigzag = np.minimum(np.abs(change[1:]), np.abs(change[:-1])) * (change[1:] * change[:-1] < 0)
    fastest = sliding_window_view(np.abs(speeds), 3, axis=0).max(axis=2)
    beyond_judder = (zigzag - fastest @ _JUDDER).max(axis=1)
    width = min(_SHAKE_STEPS, len(zigzag))
    repeated = np.sort(sliding_window_view(beyond_judder, width))[:, -_ZIGZAGS]
    return repeated.take(np.arange(len(speeds)) - 1 - width // 2, mode="clip").clip(0)


def _moves(seconds: np.ndarray, speeds: np.ndarray, shake: np.ndarray, axis: int) -> np.ndarray:
    """The steps of each run in one direction that goes far enough."""
    directions = np.sign(speeds[:, axis]) * (np.abs(speeds[:, axis]) > _SLOWEST)
    moving = np.zeros(len(speeds), bool)
    for direction, run in groupby(range(len(speeds)), directions.__getitem__):
        if direction:
            own, needed = list(run), _SHORTEST[axis]
            if (shaken := shake[own].mean()) > _LEAST_SHAKE:
                needed = _FURTHER_BY_HAND * needed + min(_SHAKE_SECONDS * shaken, _MOST_SWAY)
            distances = np.abs(seconds[own] @ speeds[own])
            moving[own] = distances[axis] > max(needed, *(distances * _LEAST_SHARES[axis]))
    return moving
