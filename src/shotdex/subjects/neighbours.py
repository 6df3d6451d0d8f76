"""Evidence from similar documents."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from shotdex.indexes.arrays import in_blocks, spread_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Neighbours are sought among this many documents, so that time grows linearly.
_ANCHORS = 2048
_NEIGHBOURS, _EMBEDDING_SHARE, _LEAST_SIMILARITY = 25, 0.2, 0.05
# Counts as a neighbour without any subject, so that a few faint ones say little.
_DOUBT = 0.05
_RIDGE = 1.0


def neighbour_means(terms: "csr_array", vectors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(documents, columns): for each document, the `values` of the others most like it."""
    anchors = spread_rows(len(values), _ANCHORS)
    similarity_of = _similarity_to(anchors, terms, vectors)

    def means(rows: np.ndarray) -> np.ndarray:
        similarity = similarity_of(rows)
        similarity[rows[:, None] == anchors] = 0
        floor = np.full((len(rows), 1), _LEAST_SIMILARITY, np.float32)
        if len(anchors) > _NEIGHBOURS:
            floor = np.maximum(floor, np.partition(similarity, -_NEIGHBOURS)[:, [-_NEIGHBOURS]])
        weights = np.maximum(similarity - floor, 0)
        return weights @ values[anchors] / (weights.sum(axis=1, keepdims=True) + _DOUBT)

    return in_blocks(means, np.arange(len(values)))


def regressed(terms: "csr_array", vectors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(documents, columns): how far above their mean kernel ridge regression puts the `values`.

    Each document is predicted from the others, or it would learn nothing new.
    """
    anchors = spread_rows(len(values), _ANCHORS)
    similarity_of = _similarity_to(anchors, terms, vectors)
    inverse = np.linalg.inv(similarity_of(anchors) + _RIDGE * np.eye(len(anchors)))
    centred = values[anchors] - values[anchors].mean(axis=0)
    weights = inverse @ centred
    predicted = in_blocks(lambda rows: similarity_of(rows) @ weights, np.arange(len(values)))
    predicted[anchors] = centred - weights / inverse.diagonal()[:, None]
    return predicted


def _similarity_to(
    anchors: np.ndarray, terms: "csr_array", vectors: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    anchor_terms, anchor_vectors = terms[anchors].T.tocsr(), _EMBEDDING_SHARE * vectors[anchors].T
    return lambda rows: (terms[rows] @ anchor_terms).toarray() + vectors[rows] @ anchor_vectors
