"""The measures of one topic's ranking."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence

from shotdex.inputs.trec import Verdict

# NIST's smoothing: a stratum with nothing judged yet counts as one third relevant.
_RELEVANT_PRIOR, _JUDGED_PRIOR = 1e-5, 3e-5


def inferred_ap(
    verdicts: Sequence[Verdict | None], pool_sizes: Mapping[Verdict, int], depth: int
) -> float:
    """Average precision estimated from a stratified sample (xinfAP), as sample_eval.pl gives it.

    `verdicts` are those of the ranked shots, None outside the pool. `pool_sizes` counts the
    pool's shots by verdict.
    """
    pooled, judged = Counter[str](), Counter[str]()
    for (stratum, relevance), size in pool_sizes.items():
        pooled[stratum] += size
        if relevance >= 0:
            judged[stratum] += size
    weights = {stratum: pooled[stratum] / size for stratum, size in judged.items()}
    relevant = sum(
        size * weights[s] for (s, relevance), size in pool_sizes.items() if relevance > 0
    )
    if not relevant:
        return 0.0

    # Of each stratum, the pooled, judged and relevant shots above the current rank.
    above = {stratum: [0.0, _JUDGED_PRIOR, _RELEVANT_PRIOR] for stratum in sorted(pooled)}
    total = 0.0
    for rank, verdict in enumerate(verdicts[:depth], 1):
        if verdict is None:
            continue
        stratum, relevance = verdict
        counts = above[stratum]
        if relevance > 0:
            found = 1.0
            for in_pool, in_sample, hits in above.values():
                found += in_pool * hits / in_sample
            total += weights[stratum] * found / rank
            counts[2] += 1.0
        if relevance >= 0:
            counts[1] += 1.0
        counts[0] += 1.0
    return total / min(relevant, depth)


def ordinary_measures(
    verdicts: Sequence[Verdict | None], pool_sizes: Mapping[Verdict, int], cutoffs: Sequence[int]
) -> dict[str, float]:
    """AP, reciprocal rank, and precision and recall at each cutoff; unjudged is not relevant."""
    relevant = sum(size for (_, relevance), size in pool_sizes.items() if relevance > 0) or 1
    ranks = [rank for rank, verdict in enumerate(verdicts, 1) if verdict and verdict[1] > 0]
    return {
        "AP": sum(found / rank for found, rank in enumerate(ranks, 1)) / relevant,
        "RR": 1 / ranks[0] if ranks else 0.0,
        **{f"P@{k}": bisect_right(ranks, k) / k for k in cutoffs},
        **{f"R@{k}": bisect_right(ranks, k) / relevant for k in cutoffs},
    }
