"""Learn a topic's expert weights: from judged items, or from the text expert's best hits.

`evidence` is (experts, items) on a fusion rule's scale. Both functions start from the weights that
the topic would otherwise have, and return None if there is nothing to learn from.
"""

import numpy as np

PSEUDO_POSITIVES = 100
NEGATIVES = 1000
# Learnt weights are rescaled to this absolute sum, so that they stand beside a text weight of 2.
LEARNT_SUM = 3.0


def supervised(
    evidence: np.ndarray, relevant: np.ndarray, weights: np.ndarray
) -> np.ndarray | None:
    """`relevant` marks items of a development part; the others count as not relevant."""
    return _regress(evidence, relevant, weights, np.ones(len(weights), bool))


def co_retrieval(
    evidence: np.ndarray, text: np.ndarray, is_text: np.ndarray, weights: np.ndarray
) -> np.ndarray | None:
    """The best hits by (items,) `text` count as relevant.

    The experts that `is_text` marks keep their weights: they would predict their own labels.
    """
    best = np.zeros(len(text), bool)
    best[np.argsort(-text, kind="stable")[:PSEUDO_POSITIVES]] = True
    return _regress(evidence, best & np.isfinite(text), weights, ~is_text)


def _regress(
    evidence: np.ndarray, positive: np.ndarray, weights: np.ndarray, free: np.ndarray
) -> np.ndarray | None:
    if positive.all() or not positive.any():
        return None
    others = np.random.default_rng(0).permutation(np.flatnonzero(~positive))[:NEGATIVES]
    chosen = np.concatenate([np.flatnonzero(positive), others])
    # An expert that tells none of these items apart may still speak where the weights are used.
    free = free & (np.ptp(evidence[:, chosen], axis=1) > 0)
    if not free.any():
        return None
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=1, class_weight="balanced", tol=1e-6, max_iter=1000)
    learnt = model.fit(evidence[free][:, chosen].T, positive[chosen]).coef_[0]
    if not learnt.any():
        return None
    weights = weights.astype(np.float64)
    weights[free] = learnt * LEARNT_SUM / np.abs(learnt).sum()
    return weights
