import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from shotdex.published.ljgl.group_lasso import group_penalties, objective, region_laplacian, solve
from shotdex.published.ljgl.method import transfer


def problem(seed, groups=6, size=3, count=4, dimensions=10, share=0.1, gamma=0.1, signed=False):
    """Like histograms unless `signed`: positive, of unit length, and so all much alike."""
    rng = np.random.default_rng(seed)
    draw = rng.standard_normal if signed else rng.random
    atoms, targets = draw((groups, size, dimensions)), draw((count, dimensions))
    atoms, targets = (a / np.linalg.norm(a, axis=-1, keepdims=True) for a in (atoms, targets))
    atoms[0, 1:] = 0  # a smaller group
    atoms[-1] = atoms[len(atoms) // 2]  # the same frame twice
    return atoms, targets, group_penalties(atoms, targets, share), gamma * region_laplacian(targets)


def gradient(atoms, targets, laplacian, solved):
    residual = np.einsum("gim,gid->md", solved, atoms) - targets
    return atoms @ residual.T + solved @ laplacian


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6),
    st.integers(1, 30),
    st.integers(1, 5),
    st.integers(1, 5),
    st.integers(2, 20),
    st.floats(0.01, 0.99),
    st.sampled_from([0, 0.1, 5]),
    st.booleans(),
)
def test_optimality_conditions(seed, groups, size, count, dimensions, share, gamma, signed):
    case = problem(seed, groups, size, count, dimensions, share, gamma, signed)
    atoms, targets, penalties, laplacian = case
    solved = solve(*case)
    slopes = gradient(atoms, targets, laplacian, solved)
    for group, slope, penalty in zip(solved, slopes, penalties, strict=True):
        if length := np.linalg.norm(group):
            assert np.linalg.norm(slope + penalty * group / length) <= 1.001e-3 * penalty
        else:
            assert np.linalg.norm(slope) <= 1.001 * penalty


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_lbfgs_on_the_smoothed_objective(seed):
    atoms, targets, penalties, laplacian = case = problem(seed)
    ours = solve(*case, tolerance=1e-6)

    def smoothed(flat):
        solved = flat.reshape(ours.shape)
        lengths = np.sqrt(np.square(solved).sum(axis=(1, 2)) + 1e-14)
        residual = np.einsum("gim,gid->md", solved, atoms) - targets
        linked = sum(np.trace(group @ laplacian @ group.T) for group in solved)
        slope = gradient(atoms, targets, laplacian, solved)
        slope += solved * (penalties / lengths)[:, None, None]
        return (np.square(residual).sum() + linked) / 2 + penalties @ lengths, slope.ravel()

    options = {"ftol": 1e-16, "gtol": 1e-10, "maxiter": 20000, "maxfun": 40000}
    theirs = minimize(smoothed, np.zeros(ours.size), jac=True, method="L-BFGS-B", options=options)
    assert objective(*case, ours) == pytest.approx(theirs.fun, abs=1e-6)
    assert ours == pytest.approx(theirs.x.reshape(ours.shape), abs=2e-3)


def test_one_group_is_shrunk_by_its_penalty():
    solved = solve(np.eye(2)[None], np.array([[3.0, 4.0]]), np.ones(1), np.zeros((1, 1)), 1e-7)
    assert solved.ravel() == pytest.approx([2.4, 3.2])


def test_linked_regions_are_drawn_together():
    laplacian = 0.5 * np.array([[1.0, -1.0], [-1.0, 1.0]])
    case = np.ones((1, 1, 1)), np.array([[3.0], [1.0]]), np.ones(1), laplacian
    solved = solve(*case, tolerance=1e-7)
    assert solved.ravel() == pytest.approx([1.72100, 0.92478], abs=1e-5)
    assert objective(*case, solved) == pytest.approx(2.93297, abs=1e-5)


def test_nothing_is_used_just_above_the_largest_lambda():
    assert not solve(*problem(0, share=1.001)).any()
    assert solve(*problem(0, share=0.99)).any()


def test_the_graph_is_as_wide_as_the_mean_squared_distance():
    link = np.exp(-1)
    assert region_laplacian(np.eye(2)) == pytest.approx(np.array([[link, -link], [-link, link]]))
    assert not region_laplacian(np.ones((1, 3))).any()


def test_transfer_counts_positive_coefficients_of_annotated_frames():
    solved = np.array([3.0, 1.0, -5.0, 4.0]).reshape(1, 4, 1, 1)
    positive, annotated = np.array([[1, 0, 1, 0], [1, 1, 1, 0]]).reshape(2, 1, 4, 1)
    assert transfer(solved, positive, annotated).item() == pytest.approx(0.75)
