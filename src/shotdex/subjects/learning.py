"""Logistic regression on terms and sentence embeddings, as a correction to zero-shot scores."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Prior variances of the weights.
_TERM_VARIANCE, _EMBEDDING_VARIANCE, _BIAS_VARIANCE = 25.0, 1.0, 4.0
_SUBJECTS_AT_ONCE, _MOST_STEPS = 16, 60
# A name is trusted in full if it scores its examples this many deviations above the mean.
_TELLING = 0.7


def learnt_log_odds(
    terms: "csr_array", vectors: np.ndarray, prior: np.ndarray, rows: np.ndarray, truth: np.ndarray
) -> np.ndarray:
    """(documents, subjects) log odds, given that `truth` holds for `rows` and `prior` before."""
    from scipy.sparse import csr_array, hstack

    # Only the examples are joined: a sparse copy of every document's vector would be large.
    blocks = [terms, vectors, np.ones((len(vectors), 1), np.float32)]
    widths = [block.shape[1] for block in blocks]
    scales = np.repeat(np.sqrt([_TERM_VARIANCE, _EMBEDDING_VARIANCE, _BIAS_VARIANCE]), widths)
    examples = hstack([csr_array(block[rows]) for block in blocks], "csr", np.float32)
    examples.data *= scales[examples.indices]
    learnt = prior.copy()
    for first in range(0, prior.shape[1], _SUBJECTS_AT_ONCE):
        columns = slice(first, first + _SUBJECTS_AT_ONCE)
        weights = scales[:, None] * _fit(examples, prior[rows, columns], truth[:, columns])
        for block, part in zip(blocks, np.split(weights, np.cumsum(widths)[:-1]), strict=True):
            learnt[:, columns] += block @ part.astype(np.float32)
    return learnt


def trusted(named: np.ndarray, rows: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Log odds from names, fading to the base rate where they fit no example, as with a code."""
    above = (named[rows] - named.mean(axis=0)) / (named.std(axis=0) + 1e-9)
    trust = np.clip((above * truth).sum(axis=0) / truth.sum(axis=0) / _TELLING, 0, 1)
    return trust * named + (1 - trust) * _base_log_odds(truth)


def _base_log_odds(truth: np.ndarray) -> np.ndarray:
    return np.log((truth.sum(axis=0) + 0.5) / ((~truth).sum(axis=0) + 0.5))


def _fit(features: "csr_array", offsets: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(features, subjects) weights with a standard normal prior, at their most probable."""
    from scipy.optimize import minimize
    from scipy.special import expit

    shape = (features.shape[1], truth.shape[1])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = offsets + features @ flat.reshape(shape).astype(np.float32)
        value = (np.logaddexp(0, log_odds) - truth * log_odds).sum(dtype=float) + flat @ flat / 2
        return value, (features.T @ (expit(log_odds) - truth).astype(np.float32)).ravel() + flat

    options = {"maxiter": _MOST_STEPS, "ftol": 1e-5, "maxcor": 5}
    found = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(shape).astype(np.float32)
