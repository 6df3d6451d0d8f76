"""Time group-lasso libraries on the problems that tags_speed.py saves; prints JSON.

Run with the Python of an environment that holds adelie, celer and skglm. Each library gets the
loosest tolerance at which it reaches our objective on a problem, and only that solve is timed.
"""

import json
import sys
import time
import warnings

import numpy as np
from scipy import sparse

# A peer counts as having reached our objective when it is within this share of it.
SLACK = 1e-5


def adelie_solver(atoms, targets, penalties):
    import adelie

    size, count = atoms.shape[1], len(targets)
    rows = np.asfortranarray(atoms.reshape(-1, atoms.shape[2]).T)
    design = adelie.matrix.kronecker_eye(rows, count)
    values = np.ascontiguousarray(targets.T).ravel()
    options = {
        "groups": np.arange(len(atoms)) * size * count,
        "penalty": penalties,
        "lmda_path": [1 / len(values)],
        "intercept": False,
        "early_exit": False,
        "progress_bar": False,
    }

    def solve(tolerance):
        state = adelie.grpnet(design, adelie.glm.gaussian(values), tol=tolerance, **options)
        return state.betas[-1].toarray() if state.betas.shape[0] else np.zeros(design.shape[1])

    return solve


def sklearn_style(estimator):
    def solver(atoms, targets, penalties):
        rows = atoms.reshape(-1, atoms.shape[2]).T
        design = sparse.kron(rows, sparse.eye(len(targets)), "csc")
        values, size = targets.T.ravel(), atoms.shape[1] * len(targets)
        options = {"alpha": 1 / len(values), "weights": penalties, "fit_intercept": False}
        return lambda tolerance: (
            estimator()(size, tol=tolerance, **options).fit(design, values).coef_
        )

    return solver


PEERS = {
    "adelie": adelie_solver,
    "celer": sklearn_style(lambda: __import__("celer").GroupLasso),
    "skglm": sklearn_style(lambda: __import__("skglm").GroupLasso),
}


def seconds_to_reach(solver, atoms, targets, penalties, goal):
    """And whether it did reach it, at the tightest tolerance."""
    solve = solver(atoms, targets, penalties)
    for tolerance in 10.0 ** -np.arange(2, 13):
        start = time.process_time()
        found = solve(tolerance).reshape(*atoms.shape[:2], -1)
        seconds = time.process_time() - start
        residual = targets - np.einsum("gim,gid->md", found, atoms)
        value = np.square(residual).sum() / 2 + penalties @ np.linalg.norm(found, axis=(1, 2))
        if value <= goal * (1 + SLACK):
            return seconds, True
    return seconds, False


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    stored, solver = np.load(sys.argv[2]), PEERS[sys.argv[1]]
    problems = list(
        zip(*(stored[k] for k in ("atoms", "targets", "penalties", "goals")), strict=True)
    )
    solver(*problems[0][:3])(1e-2)  # compiles
    print(json.dumps([seconds_to_reach(solver, *problem) for problem in problems]))
