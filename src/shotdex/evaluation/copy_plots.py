"""The plots of copy detection: each run among the others, and DET curves."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from shotdex.evaluation.copy_scores import Outcome, pooled
from shotdex.evaluation.report.content import Picture
from shotdex.evaluation.report.plots import BLUE, ORANGE, new_figure, picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_RUNS = 8
_MOST_PANELS, _PANELS_ACROSS = 15, 4


class ScoredRun(NamedTuple):
    """`outcomes` and `measures` are by transformation."""

    name: str
    profile: str
    threshold: float
    outcomes: Mapping[str, Outcome]
    measures: Mapping[str, Mapping[str, float]]


def comparisons(runs: Sequence[ScoredRun]) -> list[Picture]:
    """One for each of the first runs; the median and the best are those of all."""
    return [_comparison(run, runs) for run in runs[:MOST_RUNS]]


def _comparison(run: ScoredRun, runs: Sequence[ScoredRun]) -> Picture:
    names = list(runs[0].measures)
    places = np.arange(len(names))
    with new_figure(11, 1.2 + 0.26 * len(names)) as figure:
        panels = figure.subplots(1, 3, sharey=True)
        shown = (f"NDCR-{run.profile}", f"minNDCR-{run.profile}", "F1")
        for axes, measure in zip(panels, shown, strict=True):
            values = np.array([[each.measures[name][measure] for name in names] for each in runs])
            median = np.median(values, axis=0)
            best = values.max(axis=0) if measure == "F1" else values.min(axis=0)
            own = [run.measures[name][measure] for name in names]
            axes.barh(places, own, 0.6, color=BLUE, label="this run")
            axes.plot(own, places, ".", color=BLUE, clip_on=False)  # a bar of zero
            axes.plot(median, places, "|k", ms=12, mew=1.5, label="median run", clip_on=False)
            axes.plot(best, places, "o", c=ORANGE, mfc="white", label="best run", clip_on=False)
            _linear_then_logarithmic(axes, 1.0, max(*own, *median, 1.0))
            axes.set_xlabel(f"{measure} ({'higher' if measure == 'F1' else 'lower'} is better)")
        panels[0].set_yticks(places, names)
        panels[0].invert_yaxis()
        caption = "Reporting nothing costs 1. Above 1 the scale is logarithmic."
        return picture(f"{run.name} against the median and the best", figure, caption)


def det_curves(runs: Sequence[ScoredRun]) -> Picture:
    """A panel for all queries together, then one for each of the first transformations."""
    runs, names = runs[:MOST_RUNS], list(runs[0].outcomes)
    panels = [("all queries", [pooled(run.outcomes.values()) for run in runs])]
    if len(names) > 1:
        panels += [(name, [run.outcomes[name] for run in runs]) for name in names[:_MOST_PANELS]]
    across = min(len(panels), _PANELS_ACROSS)
    down = math.ceil(len(panels) / across)
    caption = "A dot marks the run's own threshold. Lower and further left is better."
    if len(names) > _MOST_PANELS:
        caption += f" The first {_MOST_PANELS} of {len(names)} transformations are shown."
    with new_figure(max(6, 3.1 * across), 1 + 2.1 * down) as figure:
        for number, (title, outcomes) in enumerate(panels, 1):
            axes, top = figure.add_subplot(down, across, number), 0.0
            for index, (run, outcome) in enumerate(zip(runs, outcomes, strict=True)):
                _, missed, rates = zip(*outcome.curve(), strict=True)
                style: dict[str, Any] = {"color": f"C{index}", "clip_on": False}
                # Runs that differ only in threshold share a curve, so later lines are thinner.
                width = 3.5 - 2.5 * index / max(len(runs) - 1, 1)
                axes.plot(rates, missed, lw=width, ds="steps-post", label=run.name, **style)
                actual = outcome.at(run.threshold)
                axes.plot(actual.false_alarm_rate, actual.missed, "o", ms=4 + 2 * width, **style)
                top = max(top, rates[-1])
            unit = 10.0 ** math.floor(-math.log10(outcomes[0].exposure))  # about one false alarm
            _linear_then_logarithmic(axes, unit, max(top, 10 * unit))
            axes.set_ylim(0, 1.04)
            axes.set_xlim(left=-0.3 * unit)  # a good run's curve lies along zero
            axes.set_title(title)
        figure.supxlabel("false alarms for each reference hour and query hour")
        figure.supylabel("share of copies missed")
        return picture("DET curves", figure, caption)


def _linear_then_logarithmic(axes: "Axes", unit: float, top: float) -> None:
    """So that both zero and values many times `unit` can be told apart."""
    if top > unit:
        axes.set_xscale("symlog", linthresh=unit)
        axes.xaxis.set_major_formatter("{x:g}")  # the default writes TeX
        decades = math.ceil(math.log10(top / unit))
        axes.set_xticks([0, *(unit * 10.0 ** np.arange(0, decades + 1, 1 + decades // 5))])
        top = unit * 10**decades
    axes.set_xlim(0, top)
