"""Plots of sweeps, as inline SVG that takes its colours from the page."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from math import isfinite
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from shotdex.evaluation.report.content import RunResult, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Stand-ins that are swapped for the page's variables, since matplotlib only writes real colours.
_INK, _GRID, _BAR, _MARK = "#000001", "#000002", "#000003", "#000004"
_VARIABLES = {_INK: "ink", _GRID: "rule", _BAR: "bar", _MARK: "mark"}
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "shotdex",
    "font.size": 9,
    "text.parse_math": False,
    "text.color": _INK,
    "axes.labelcolor": _INK,
    "axes.edgecolor": _GRID,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": _GRID,
    "xtick.color": _INK,
    "ytick.color": _INK,
}
_MOST_TICKS = 8


def sweep_plots(section: Section) -> Iterator[tuple[str, Markup]]:
    """A title and plot for each parameter that varies within a sweep."""
    measure = section.measures[0]
    sweeps: dict[str, list[RunResult]] = {}
    for run in section.runs:
        if isfinite(run.scores.get(measure, float("nan"))):
            sweeps.setdefault(run.sweep or "", []).append(run)
    for sweep, runs in sweeps.items():
        for parameter in dict.fromkeys(name for run in runs for name in run.parameters):
            having = [run for run in runs if parameter in run.parameters]
            if len({str(run.parameters[parameter]) for run in having}) > 1:
                title = f"{sweep}: {parameter}" if sweep else parameter
                yield title, _sweep_plot(having, parameter, measure, section.sign(measure))


def _sweep_plot(runs: Sequence[RunResult], parameter: str, measure: str, sign: int) -> Markup:
    values: list[Any] = [run.parameters[parameter] for run in runs]
    scores = [run.scores[measure] for run in runs]
    numeric = all(type(value) in (int, float) and isfinite(value) for value in values)
    names = list(dict.fromkeys(map(str, values)))
    places = values if numeric else [names.index(str(value)) for value in values]
    best = dict(sorted(zip(places, scores, strict=True), key=lambda p: (p[0], sign * p[1])))

    def draw(axes: "Axes") -> None:
        axes.plot(places, scores, "o", color=_BAR, alpha=0.4, markersize=4)
        axes.plot(list(best), list(best.values()), "o-" if numeric else "o", color=_BAR, ms=5)
        for run, place, score in zip(runs, places, scores, strict=True):
            if run.chosen:
                axes.plot(place, score, "o", color=_MARK, fillstyle="none", ms=11, mew=2)
        axes.set(xlabel=parameter, ylabel=measure)
        axes.margins(0.08)
        if not numeric:
            slant = 35 if max(map(len, names)) * len(names) > 32 else 0
            labels = [_short(name, 18) for name in names]
            axes.set_xticks(list(best), labels, rotation=slant, ha="right" if slant else "center")
            return
        if min(places) > 0 and max(places) >= 20 * min(places):
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")  # the default writes TeX
            axes.set_xticks([], minor=True)
        if len(best) <= _MOST_TICKS:
            axes.set_xticks(list(best), [f"{place:g}" for place in best])

    return _svg(draw)


def _short(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _svg(draw: Callable[["Axes"], None]) -> Markup:
    import matplotlib.style
    from matplotlib.figure import Figure

    text = io.StringIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, in its own fonts
        figure = Figure(figsize=(3.7, 2.6), layout="tight")
        draw(figure.subplots())
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(text, format="svg", transparent=True, metadata=metadata)
    svg = text.getvalue()
    for colour, variable in _VARIABLES.items():
        svg = svg.replace(f": {colour}", f": var(--{variable})")
    return Markup(svg[svg.index("<svg") :])
