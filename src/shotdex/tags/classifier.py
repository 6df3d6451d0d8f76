"""Learn from labelled examples what a concept's name gets wrong.

Kernel ridge regression fits the gap between the labels and the name's score. Far from any example
it adds nothing, so a few examples help and none are needed. One factorisation serves every concept
and gives each example's leave-one-out score, on which the probabilities are calibrated.
"""

import numpy as np

from shotdex.indexes.arrays import in_blocks, spread_rows, unit
from shotdex.tags.labelling import POSITIVE, SKIPPED, UNSTATED

_SHARPNESS, _RIDGE, _NAME_WEIGHT, _COLOUR_SHARE = 2.0, 0.4, 0.11, 0.25
# A name whose positives score less than this for it, as a person's name would, counts for less.
_FITTING_NAME = 1.3
_LANDMARKS, _FEW_EXAMPLES = 2048, 5
# An example that has other labels but not this one is only doubted: its target is this share of
# what the other examples predict for it. A skipped one gets all of it, and so teaches nothing.
_UNSTATED_SHARE, _ROUNDS = 0.3, 3


class Classifier:
    """Every array has a row an example; `verdicts` is from `labelling.py`.

    `name_scores` are in standard deviations above unrelated pictures.
    `centres` are the typical vector and colours, which say nothing about similarity.
    """

    def __init__(
        self,
        vectors: np.ndarray,
        colours: np.ndarray,
        name_scores: np.ndarray,
        verdicts: np.ndarray,
        centres: tuple[np.ndarray, np.ndarray],
    ) -> None:
        self._centres = centres
        rows = spread_rows(len(vectors), _LANDMARKS)
        self._landmarks = self._described(vectors[rows], colours[rows])
        among = self._kernel(vectors[rows], colours[rows]).astype(np.float64)
        basis = np.linalg.inv(np.linalg.cholesky(among + 1e-3 * np.eye(len(rows))))
        basis = basis.T.astype(np.float32)
        features = in_blocks(lambda *block: self._kernel(*block) @ basis, vectors, colours)
        inverse = np.linalg.inv(features.T @ features + _RIDGE * np.eye(len(rows), dtype="f"))
        solver = inverse @ features.T
        leverage = np.einsum("ij,ji->i", features, solver)[:, None]

        positive = verdicts == POSITIVE
        fit = ((name_scores * positive).sum(axis=0) + _FITTING_NAME) / (positive.sum(axis=0) + 1)
        self._name_weights = _NAME_WEIGHT * (fit / _FITTING_NAME).clip(0, 1).astype(np.float32)
        prior = self._name_weights * name_scores
        shares = np.select([verdicts == UNSTATED, verdicts == SKIPPED], [_UNSTATED_SHARE, 1.0])
        held_out = prior
        for _ in range(_ROUNDS):
            gaps = np.where(positive, 1, shares * held_out).astype(np.float32) - prior
            weights = solver @ gaps
            held_out = prior + (features @ weights - leverage * gaps) / (1 - leverage)
        self._weights = basis @ weights
        self.held_out_scores = held_out

    def scores(
        self, vectors: np.ndarray, colours: np.ndarray, name_scores: np.ndarray
    ) -> np.ndarray:
        """(pictures, concepts): near 1 for what is like the positives."""
        learnt = in_blocks(lambda *block: self._kernel(*block) @ self._weights, vectors, colours)
        return self._name_weights * name_scores + learnt

    def _described(self, vectors: np.ndarray, colours: np.ndarray) -> np.ndarray:
        meaning, colour = unit(vectors) - self._centres[0], colours - self._centres[1]
        shared = [(1 - _COLOUR_SHARE) ** 0.5 * unit(meaning), _COLOUR_SHARE**0.5 * unit(colour)]
        return unit(np.hstack(shared))

    def _kernel(self, vectors: np.ndarray, colours: np.ndarray) -> np.ndarray:
        return np.exp(_SHARPNESS * (self._described(vectors, colours) @ self._landmarks.T - 1))


def typical(examples: np.ndarray, library: np.ndarray) -> np.ndarray:
    """The mean of both, drawn towards zero when there are few."""
    rows = unit(
        np.vstack([side[spread_rows(len(side), _LANDMARKS)] for side in (examples, library)])
    )
    return rows.sum(axis=0) / (len(rows) + _FEW_EXAMPLES)
