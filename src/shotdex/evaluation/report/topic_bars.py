"""Each run's per-topic bars, against the median and the best of all runs.

These are bare SVG paths over one shared backdrop. With matplotlib, a sweep's hundreds of charts
would take longer than everything else in the report.
"""

import warnings
from dataclasses import dataclass

import numpy as np

from shotdex.evaluation.report.content import Section
from shotdex.evaluation.runs import in_order

WIDTH, HEIGHT = 1000, 180

_MOST_LABELS = 80
_MOST_BARS = 250
_GROUPS = 100


@dataclass(frozen=True)
class TopicBars:
    bars: dict[str, str]  # a path for each run
    median: str
    best: str
    bar_width: float
    labels: list[tuple[float, str]]  # x and topic id; empty when there are too many
    ticks: list[tuple[float, str]]  # y and value
    topics: int
    grouped: bool  # whether a bar is the mean of several topics


def topic_bars(section: Section) -> TopicBars | None:
    runs = [run for run in section.runs if run.topic_scores]
    topics = in_order({topic for run in runs for topic in run.topic_scores})
    if not topics:
        return None
    sign = section.sign(section.measures[0])
    scores = np.array([[run.topic_scores.get(topic, np.nan) for topic in topics] for run in runs])
    scores[~np.isfinite(scores)] = np.nan
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all-NaN topics
        median, best = np.nanmedian(scores, axis=0), sign * np.nanmax(sign * scores, axis=0)
        rows = np.vstack([scores, median, best])
        if len(topics) > _MOST_LABELS:
            rows = rows[:, np.lexsort((-sign * best, -sign * median))]
        if grouped := len(topics) > _MOST_BARS:
            groups = np.array_split(rows, _GROUPS, axis=1)
            rows = np.column_stack([np.nanmean(group, axis=1) for group in groups])

    low, high = np.nanmin(rows, initial=0), np.nanmax(rows, initial=0)
    high = np.ceil(high * 5) / 5 or 1.0
    step = min(WIDTH / rows.shape[1], 60)
    xs = ((np.arange(rows.shape[1]) + 0.5) * step).round(1).tolist()

    def y(values: np.ndarray) -> list[float]:
        return (HEIGHT * (high - values) / (high - low)).round(1).tolist()

    def path(values: np.ndarray, stroke: str) -> str:
        points = zip(xs, y(values), np.isfinite(values), strict=True)
        return "".join(f"M{x:g} {top:g}{stroke}" for x, top, known in points if known)

    down, across = f"V{y(np.zeros(1))[0]:g}", f"m{-step * 0.45:.1f} 0h{step * 0.9:.1f}"
    ticks = np.linspace(low, high, 5)
    return TopicBars(
        bars={run.name: path(row, down) for run, row in zip(runs, rows, strict=False)},
        median=path(rows[-2], across),
        best=path(rows[-1], across),
        bar_width=round(step * 0.65, 1),
        labels=list(zip(xs, topics, strict=True)) if len(topics) <= _MOST_LABELS else [],
        ticks=list(zip(y(ticks), (f"{tick:.3g}" for tick in ticks), strict=True)),
        topics=len(topics),
        grouped=grouped,
    )
