"""Solve the Laplacian joint group lasso.

    F(B) = 1/2 |Y - XB|^2 + sum_g p_g |B_g| + 1/2 tr(B L B')

Histograms are so alike that gradient methods need hundreds of steps. Two changes of variable give
a small smooth problem instead. Turning the columns of B by L's eigenvectors keeps every |B_g| and
makes the last term a ridge on each column. And p|B_g| is the least value, over s >= 0, of
|B_g|^2 / 2s + p^2 s / 2, so for given scales s the best B is a ridge regression on the groups with
s > 0. What remains is convex in one scale a group, and Newton's method ends in about ten steps.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtrs
from scipy.optimize import nnls

_MAX_STEPS = 200
_STEP_LENGTHS = 0.5 ** np.arange(30)


def region_laplacian(targets: np.ndarray) -> np.ndarray:
    """(m, m) for (m, dimensions): a Gaussian graph whose width is the mean squared distance."""
    squared = np.square(targets[:, None] - targets[None]).sum(axis=2, dtype=np.float64)
    width = max(squared.sum() / max(squared.size - len(squared), 1), 1e-12)
    links = np.exp(-squared / width)
    return np.diag(links.sum(axis=1)) - links


def group_penalties(atoms: np.ndarray, targets: np.ndarray, share: float) -> np.ndarray:
    """Lambda times each group's weight, lambda being `share` of the least that gives B = 0."""
    weights = np.sqrt(np.maximum(atoms.any(axis=2).sum(axis=1), 1))
    return share * (_norms(atoms @ targets.T) / weights).max() * weights


def objective(
    atoms: np.ndarray,
    targets: np.ndarray,
    penalties: np.ndarray,
    laplacian: np.ndarray,
    coefficients: np.ndarray,
) -> float:
    """F, with the arguments and result of `solve`."""
    residual = targets - np.einsum("gim,gid->md", coefficients, atoms)
    smooth = np.square(residual).sum() + (coefficients @ laplacian * coefficients).sum()
    return float(smooth / 2 + penalties @ _norms(coefficients))


def solve(
    atoms: np.ndarray,
    targets: np.ndarray,
    penalties: np.ndarray,
    laplacian: np.ndarray,
    tolerance: float = 1e-3,
) -> np.ndarray:
    """The (groups, size, m) coefficients that minimise F.

    `atoms` is (groups, size, dimensions), with smaller groups padded by zeros; `targets` is
    (m, dimensions); `laplacian` is L times its weight. It stops when each group's residual in
    the optimality conditions is at most `tolerance` times its penalty.
    """
    ridges, turn = np.linalg.eigh(laplacian)
    problem = _Problem(atoms, turn.T @ targets, penalties, np.maximum(ridges, 0))
    point = _Point(problem, np.zeros(len(atoms)))
    for _ in range(_MAX_STEPS):
        excess = point.pulls - penalties
        if (np.where(point.scales > 0, abs(excess), excess) <= tolerance * penalties).all():
            break
        if (better := _newton_step(problem, point)) is None:
            break  # rounding hides any further gain
        point = better
    return point.forces * point.scales[:, None, None] @ turn.T


class _Problem:
    def __init__(
        self, atoms: np.ndarray, targets: np.ndarray, penalties: np.ndarray, ridges: np.ndarray
    ) -> None:
        self.atoms = np.ascontiguousarray(atoms, np.float64)
        self.rows = self.atoms.reshape(-1, atoms.shape[2])
        self.products = (self.rows @ targets.T).reshape(*atoms.shape[:2], -1)
        self.penalties, self.ridges = penalties, ridges
        # Columns with the same ridge share a factorisation.
        apart = [(ridge, slice(n, n + 1)) for n, ridge in enumerate(ridges)]
        self.columns = apart if ridges.any() else [(0.0, slice(None))]


class _Point:
    """The best B for given scales. `forces` is minus the smooth terms' gradient, and B / s."""

    def __init__(self, problem: _Problem, scales: np.ndarray) -> None:
        self.scales, self.used = scales, np.flatnonzero(scales)
        self.forces, self.value = problem.products, problem.penalties**2 @ scales / 2
        self.factors = []
        if len(self.used):
            _, size, count = problem.products.shape
            self.rows = problem.atoms[self.used].reshape(-1, problem.rows.shape[1])
            products = problem.products[self.used].reshape(-1, count)
            gram, inverse = self.rows @ self.rows.T, np.repeat(1 / scales[self.used], size)
            solved = np.empty_like(products)
            for ridge, columns in problem.columns:
                self.factors.append(dpotrf(gram + np.diag(inverse + ridge), lower=1)[0])
                solved[:, columns] = dpotrs(self.factors[-1], products[:, columns], lower=1)[0]
            explained = problem.rows @ (self.rows.T @ solved)
            self.forces = problem.products - explained.reshape(-1, size, count)
            self.forces[self.used] = (solved * inverse[:, None]).reshape(-1, size, count)
            self.value -= np.vdot(products, solved) / 2
        self.pulls = _norms(self.forces)


def _newton_step(problem: _Problem, point: _Point) -> _Point | None:
    free = np.flatnonzero((point.scales > 0) | (point.pulls > problem.penalties))
    pulls, penalties, scales = point.pulls[free], problem.penalties[free], point.scales[free]
    hessian = _hessian(problem, point, free)
    hessian += np.diag(1e-9 * hessian.diagonal() + 1e-12 * hessian.max() + 1e-300)
    root = dpotrf(hessian)[0]
    downhill = (pulls**2 - penalties**2) / 2
    # 1 / pull is nearly linear in a scale, so aiming at its root takes far longer strides.
    stride = downhill * 2 * pulls.max() ** 2 / ((pulls.max() + penalties) * penalties)
    for aim, lengths in ((stride, _STEP_LENGTHS[:1]), (downhill, _STEP_LENGTHS)):
        goal = nnls(root, root @ scales + dtrtrs(root, aim, trans=1)[0], maxiter=50 * len(free))[0]
        for length in lengths:
            moved = np.zeros_like(point.scales)
            moved[free] = (1 - length) * scales + length * goal
            if (tried := _Point(problem, moved)).value < point.value:
                return tried
    return None


def _hessian(problem: _Problem, point: _Point, free: np.ndarray) -> np.ndarray:
    """Of the value in the scales of the `free` groups, which include all that are used."""
    forces = point.forces[free]
    shifts = forces.transpose(0, 2, 1) @ problem.atoms[free]  # (free, m, dimensions)
    flat = shifts.reshape(len(free), -1)
    hessian = flat @ flat.T + np.diag(np.square(forces).sum(axis=1) @ problem.ridges)
    if point.factors:
        size, count = forces.shape[1:]
        felt = shifts.reshape(len(free) * count, -1) @ point.rows.T
        felt = felt.reshape(len(free), count, -1, size)
        own = (point.forces[point.used] * problem.ridges).transpose(0, 2, 1)
        felt[np.searchsorted(free, point.used), :, np.arange(len(point.used))] += own
        for factor, (_, columns) in zip(point.factors, problem.columns, strict=True):
            half = dtrtrs(factor, felt[:, columns].reshape(-1, len(factor)).T, lower=1)[0]
            half = half.T.reshape(len(free), -1)
            hessian -= half @ half.T
    return hessian


def _norms(groups: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("gim,gim->g", groups, groups))
