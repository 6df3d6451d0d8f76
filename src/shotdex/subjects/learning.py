"""Logistic regression on terms and meanings, as a correction to what the names alone suggest."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Prior variances of the weights.
_TERM_VARIANCE, _MEANING_VARIANCE, _BIAS_VARIANCE = 12.0, 2.0, 1.0
_SUBJECTS_AT_ONCE, _MOST_STEPS = 16, 60
_FOLDS = 3


def learnt_log_odds(
    terms: "csr_array", vectors: np.ndarray, prior: np.ndarray, rows: np.ndarray, truth: np.ndarray
) -> np.ndarray:
    """(documents, subjects) log odds, given that `truth` holds for `rows` and `prior` before."""
    from scipy.sparse import csr_array, hstack

    dense = np.column_stack(
        [vectors * _MEANING_VARIANCE**0.5, np.full(len(vectors), _BIAS_VARIANCE**0.5)]
    )
    features = hstack([terms * _TERM_VARIANCE**0.5, csr_array(dense)], "csr", np.float32)
    examples, learnt = features[rows], prior.copy()
    for first in range(0, prior.shape[1], _SUBJECTS_AT_ONCE):
        columns = slice(first, first + _SUBJECTS_AT_ONCE)
        learnt[:, columns] += features @ _fit(examples, prior[rows, columns], truth[:, columns])
    return learnt


def self_taught(terms: "csr_array", vectors: np.ndarray, confident: np.ndarray) -> np.ndarray:
    """What a classifier of the `confident` hits adds to the log odds of their base rate.

    Each document is judged by a classifier that has not seen it, or it would learn nothing new.
    """
    from scipy.special import logit

    prior = np.zeros(confident.shape) + logit((confident.sum(axis=0) + 0.5) / (len(confident) + 1))
    added, folds = np.zeros_like(prior), np.arange(len(prior)) % _FOLDS
    for fold in range(_FOLDS):
        others = np.flatnonzero(folds != fold)
        learnt = learnt_log_odds(terms, vectors, prior, others, confident[others])
        added[folds == fold] = (learnt - prior)[folds == fold]
    return added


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
