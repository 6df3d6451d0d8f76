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
_LEAST_SHARES = ((0, 0.4, 0.65), (0.4, 0, 0.65), (0.2, 0.2, 0))
# A hand sways, so it must go this many times as far, and further the more it shakes.
_FURTHER_BY_HAND, _SHAKE_SECONDS, _MOST_SWAY = 2.0, 3.0, 0.2
# It shakes where it turns back at this speed, so many times within so many steps.
_LEAST_SHAKE, _TURNS, _SHAKE_STEPS = 0.003, 2, 9
# A smooth move is measured with errors across and down, of these shares of its three speeds.
_NOISE = np.array([(0.02, 0.02), (0.02, 0.02), (0.2, 0.2)])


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
    """How fast the picture goes back and forth around each step."""
    if len(speeds) <= _TURNS:
        return np.zeros(len(speeds))
    # The two steps before each sample and the two after it.
    near = sliding_window_view(np.pad(speeds, ((1, 1), (0, 0)), "edge"), 4, axis=0)
    turned = np.zeros((len(near), 2))
    for way in (near[:, :2], -near[:, :2]):
        reach = np.minimum(way[..., :2].max(axis=2), -way[..., 2:].min(axis=2))
        turned = np.maximum(turned, reach * (way[..., 1] > 0) * (way[..., 2] <= 0))
    beyond_noise = (turned - np.abs(near).max(axis=2) @ _NOISE).max(axis=1)
    width = min(_SHAKE_STEPS, len(near))
    repeated = np.sort(sliding_window_view(beyond_noise, width))[:, -_TURNS]
    return repeated.take(np.arange(len(speeds)) - width // 2, mode="clip").clip(0)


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
