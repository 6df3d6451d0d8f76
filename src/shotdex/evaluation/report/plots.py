"""The style that the report's plots share, and the plots of sweeps."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import isfinite, nan
from typing import TYPE_CHECKING, Any

from shotdex.evaluation.report.content import Picture, RunResult, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE, ORANGE = "#4a94dc", "#d9720a"
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "shotdex",
    "font.size": 9,
    "text.parse_math": False,
    "axes.titlesize": "medium",
    "figure.labelsize": "medium",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#dde1e6",
}
_MOST_TICKS = 8


@contextmanager
def new_figure(width: float, height: float) -> Iterator["Figure"]:
    import matplotlib.style
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, in its own fonts
        yield Figure(figsize=(width, height), layout="constrained")


def picture(title: str, figure: "Figure", caption: str = "") -> Picture:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if labels:
        across = 4 if max(map(len, labels)) < 20 else 2
        figure.legend(handles, labels, loc="outside upper center", ncols=across, frameon=False)
    data = io.BytesIO()
    figure.savefig(data, format="svg", metadata={"Date": None, "Creator": None})
    return Picture(title, data.getvalue(), "image/svg+xml", caption)


def sweep_plots(section: Section) -> Iterator[Picture]:
    """A plot for each parameter that varies within a sweep."""
    sweeps: dict[tuple[str | None, str], list[RunResult]] = {}
    for run in section.runs:
        if isfinite(run.scores.get(section.measures[0], nan)):
            for parameter in run.parameters:
                sweeps.setdefault((run.sweep, parameter), []).append(run)
    for (sweep, parameter), runs in sweeps.items():
        if len({str(run.parameters[parameter]) for run in runs}) > 1:
            with new_figure(3.2, 2.3) as figure:
                _draw_sweep(figure.subplots(), section, runs, parameter)
                plot = picture(f"{sweep}: {parameter}" if sweep else parameter, figure)
            yield plot


def _draw_sweep(axes: "Axes", section: Section, runs: Sequence[RunResult], parameter: str) -> None:
    measure, sign = section.measures[0], section.sign(section.measures[0])
    values: list[Any] = [run.parameters[parameter] for run in runs]
    scores = [run.scores[measure] for run in runs]
    numeric = all(type(value) in (int, float) and isfinite(value) for value in values)
    names = list(dict.fromkeys(map(str, values)))
    places = values if numeric else [names.index(str(value)) for value in values]
    best = dict(sorted(zip(places, scores, strict=True), key=lambda p: (p[0], sign * p[1])))

    axes.plot(places, scores, "o", color=BLUE, alpha=0.4, markersize=4)
    axes.plot(list(best), list(best.values()), "o-" if numeric else "o", color=BLUE, ms=5)
    for run, place, score in zip(runs, places, scores, strict=True):
        if run.chosen:
            axes.plot(place, score, "o", color=ORANGE, fillstyle="none", ms=11, mew=2)
    axes.set(xlabel=parameter, ylabel=measure)
    axes.margins(0.08)
    if not numeric:
        slant = 35 if max(map(len, names)) * len(names) > 32 else 0
        labels = [name if len(name) <= 18 else f"{name[:17]}…" for name in names]
        axes.set_xticks(list(best), labels, rotation=slant, ha="right" if slant else "center")
        return
    if min(places) > 0 and max(places) >= 20 * min(places):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")  # the default writes TeX
        axes.set_xticks([], minor=True)
    if len(best) <= _MOST_TICKS:
        axes.set_xticks(list(best), [f"{place:g}" for place in best])
