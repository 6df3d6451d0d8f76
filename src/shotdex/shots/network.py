"""A small temporal convolutional network that classes each tick by its cues."""

from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS = Path(__file__).with_name("network.npz")
DILATIONS = (1, 2, 4, 8, 16, 1, 3, 9)
REACH = sum(DILATIONS)
# The last two are the halves of a gradual transition; they part dissolves that run together.
STEADY, CUT, LEAVING, ARRIVING = range(4)


def classify(cues: np.ndarray) -> np.ndarray:
    """The probabilities of the four classes, for all but the first and last `REACH` ticks."""
    weights = _weights()

    def layer(name: str, x: np.ndarray) -> np.ndarray:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    x = (cues - weights["mean"]) / weights["deviation"]
    x = layer("narrow", np.maximum(layer("in", x), 0))
    for i, step in enumerate(DILATIONS):
        around = np.hstack([x[: -2 * step], x[step:-step], x[2 * step :]])
        x = x[step:-step] + layer(f"mix{i}", np.maximum(layer(f"gather{i}", around), 0))
    scores = layer("out", x)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
