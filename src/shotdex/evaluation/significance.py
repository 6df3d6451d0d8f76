"""Whether two runs differ by more than chance."""

from collections.abc import Mapping

import numpy as np

_EXACT_TOPICS = 16


def randomisation_test(
    first: Mapping[str, float], second: Mapping[str, float], trials: int = 10_000, seed: int = 0
) -> float:
    """The two-sided p-value of the difference in means, over the topics that both runs have.

    If the runs were alike, each topic's difference would as likely have the other sign. All
    choices of sign are counted when at most 16 topics differ; otherwise `trials` are drawn.
    """
    shared = sorted(first.keys() & second.keys())
    differences = np.array([first[t] - second[t] for t in shared if first[t] != second[t]])
    count = len(differences)
    if count == 0:
        return 1.0

    # One byte chooses the signs of eight topics, so their 256 sums are worked out once.
    groups = np.pad(differences, (0, -count % 8)).reshape(-1, 1, 8)
    signs = 1.0 - 2.0 * (np.arange(256)[:, None] >> np.arange(8) & 1)
    sums = (groups * signs).sum(axis=2)
    exact = count <= _EXACT_TOPICS
    generator = np.random.default_rng(seed)
    totals = np.zeros(2**count if exact else trials)
    for index, group_sums in enumerate(sums):
        if exact:
            totals += group_sums[np.arange(len(totals)) >> 8 * index & 255]
        else:
            totals += group_sums[generator.integers(256, size=trials, dtype=np.uint8)]

    rounding = 1e-12 * np.abs(differences).sum()
    extreme = int((np.abs(totals) >= abs(differences.sum()) - rounding).sum())
    # A sample counts the observed signs too, so its p-value is never 0.
    return extreme / len(totals) if exact else (extreme + 1) / (trials + 1)
