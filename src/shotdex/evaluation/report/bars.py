"""The data of the bar charts, which the page draws as table rows.

A row has room for a topic's words. With matplotlib, a sweep's hundreds of charts would also take
longer than everything else in the report.
"""

import warnings
from collections.abc import Sequence
from math import ceil, isfinite, nan
from typing import NamedTuple

import numpy as np

from shotdex.evaluation.report.content import Section
from shotdex.evaluation.runs import in_order

_MOST_BARS = 250  # more topics are averaged in groups
_GROUPS = 100


class Bar(NamedTuple):
    label: str
    score: float
    median: float = nan  # of all runs, as in TREC's per-topic results
    best: float = nan


def limits(bars: Sequence[Bar]) -> tuple[float, float]:
    """The ends of a chart's axis. It includes zero, so that lengths can be compared."""
    scores = [0, *(s for bar in bars for s in (bar.score, bar.median, bar.best) if isfinite(s))]
    return min(scores), ceil(max(scores) * 5) / 5 or 1


def place(score: float, low: float, high: float) -> str:
    """As a CSS length. A missing score has no bar."""
    return f"{((score if isfinite(score) else 0) - low) / (high - low):.1%}"


def topic_bars(section: Section) -> dict[str, list[Bar]]:
    """For each run that has per-topic scores, from the easiest topic to the hardest."""
    runs = [run for run in section.runs if run.topic_scores]
    topics = in_order({topic for run in runs for topic in run.topic_scores})
    if not topics:
        return {}
    sign = section.sign(section.measures[0])
    scores = np.array([[run.topic_scores.get(topic, nan) for topic in topics] for run in runs])
    scores[~np.isfinite(scores)] = nan
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all-NaN topics
        median, best = np.nanmedian(scores, axis=0), sign * np.nanmax(sign * scores, axis=0)
        order = np.lexsort((-sign * best, -sign * median))
        groups = np.array_split(order, _GROUPS if len(topics) > _MOST_BARS else len(topics))
        table = np.vstack([scores, median, best])
        *rows, medians, bests = np.transpose([np.nanmean(table[:, g], 1) for g in groups]).tolist()
    labels = [
        f"Mean of {len(group)}, such as " * (len(group) > 1) + section.label(topics[group[0]])
        for group in groups
    ]
    return {
        run.name: list(map(Bar, labels, row, medians, bests))
        for run, row in zip(runs, rows, strict=True)
    }
