"""Multiple Feature Hashing (Song et al. 2011): binary codes that keep each feature's neighbours.

Over per-feature codes Y_g, shared orthonormal codes Y, and a linear map W, b, it minimises

    sum_g [tr(Y_g' L_g Y_g) + gamma |Y - Y_g|^2] + alpha (|X W + b - Y|^2 + beta |W|^2)

where L_g is the Laplacian of feature g's nearest-neighbour graph. Given Y, the best Y_g, W and b
have closed forms, which leaves tr(Y' M Y): so Y is the eigenvectors of M's least eigenvalues.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Weights(NamedTuple):
    neighbours: int = 5
    alpha: float = 1.0
    beta: float = 1.0
    gamma: float = 1.0


class Solution(NamedTuple):
    """`codes` is Y, (frames, bits), and `projection` W, (features, bits)."""

    eigenvalues: np.ndarray
    codes: np.ndarray
    projection: np.ndarray


class Hasher(NamedTuple):
    mean: np.ndarray
    projection: np.ndarray
    medians: np.ndarray

    @property
    def bits(self) -> int:
        return len(self.medians)

    def encode(self, features: np.ndarray) -> np.ndarray:
        """(frames, bits / 8) uint8, from the features side by side."""
        return np.packbits((features - self.mean) @ self.projection > self.medians, axis=1)


def most_bits(features: np.ndarray) -> int:
    """The rank of the centred features, which is less than the number of frames."""
    exact = features.astype(np.float64)
    # Below this, a direction holds nothing but the rounding of float32 histograms.
    return int(np.linalg.matrix_rank(exact - exact.mean(axis=0), tol=1e-5))


def train_hasher(views: Sequence[np.ndarray], bits: int, weights: Weights) -> Hasher:
    """`views` has a (frames, size) matrix for each feature; `bits` is at most `most_bits`."""
    features = np.hstack(views, dtype=np.float64)
    mean, projection = features.mean(axis=0), solve(views, bits, weights).projection
    return Hasher(mean, projection, np.median((features - mean) @ projection, axis=0))


def solve(views: Sequence[np.ndarray], bits: int, weights: Weights) -> Solution:
    from scipy.linalg import eigh

    matrix, regression = objective_matrix(views, weights)
    # A constant code costs nothing and says nothing: lift it above every other eigenvalue.
    matrix += (len(views) * weights.gamma + weights.alpha + 1) / len(matrix)
    eigenvalues, codes = eigh(matrix, subset_by_index=(0, bits - 1), overwrite_a=True)
    codes *= np.sign(codes[np.abs(codes).argmax(axis=0), np.arange(bits)])
    return Solution(eigenvalues, codes, regression @ codes)


def objective_matrix(
    views: Sequence[np.ndarray], weights: Weights
) -> tuple[np.ndarray, np.ndarray]:
    """M, (frames, frames), and the ridge regression P, (features, frames), with W = P Y."""
    from scipy.linalg import inv

    neighbours, alpha, beta, gamma = weights
    centred = np.hstack(views, dtype=np.float64)
    centred -= centred.mean(axis=0)
    frames, size = centred.shape
    regression = np.linalg.solve(centred.T @ centred + beta * np.eye(size), centred.T)
    matrix = -alpha * (centred @ regression + 1 / frames)
    matrix[np.diag_indices(frames)] += len(views) * gamma + alpha
    for view in views:
        shifted = laplacian(view, neighbours)
        shifted[np.diag_indices(frames)] += gamma
        matrix -= gamma**2 * inv(shifted, overwrite_a=True)
    return matrix, regression


def laplacian(view: np.ndarray, neighbours: int) -> np.ndarray:
    """Of the graph that links two frames if either is among the other's nearest."""
    exact = view.astype(np.float64)
    distances = (exact**2).sum(axis=1) - 2 * exact @ exact.T  # less a constant in each row
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, : min(neighbours, len(view) - 1)]
    linked = np.zeros(distances.shape, bool)
    np.put_along_axis(linked, nearest, True, axis=1)
    linked |= linked.T
    return np.diag(linked.sum(axis=1, dtype=np.float64)) - linked
