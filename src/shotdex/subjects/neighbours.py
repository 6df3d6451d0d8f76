"""Evidence from similar documents."""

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


def neighbour_means(terms: "csr_array", vectors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(documents, columns): for each document, the `values` of the others most like it."""
    anchors = spread_rows(len(values), _ANCHORS)
    anchor_terms = terms[anchors].T.tocsr()

    def means(rows: np.ndarray) -> np.ndarray:
        similarity = (terms[rows] @ anchor_terms).toarray()
        similarity += _EMBEDDING_SHARE * vectors[rows] @ vectors[anchors].T
        similarity[rows[:, None] == anchors] = 0
        floor = np.full((len(rows), 1), _LEAST_SIMILARITY, np.float32)
        if len(anchors) > _NEIGHBOURS:
            floor = np.maximum(floor, np.partition(similarity, -_NEIGHBOURS)[:, [-_NEIGHBOURS]])
        weights = np.maximum(similarity - floor, 0)
        return weights @ values[anchors] / (weights.sum(axis=1, keepdims=True) + _DOUBT)

    return in_blocks(means, np.arange(len(values)))
