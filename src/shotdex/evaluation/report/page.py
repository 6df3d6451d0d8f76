"""Render the report."""

import base64
from collections.abc import Collection, Sequence
from math import inf, isfinite

from jinja2 import Environment, PackageLoader, StrictUndefined

from shotdex.evaluation.report.content import RunResult, Section, Table
from shotdex.evaluation.report.plots import sweep_plots
from shotdex.evaluation.report.topic_bars import HEIGHT, WIDTH, topic_bars
from shotdex.evaluation.runs import in_order
from shotdex.evaluation.significance import randomisation_test

MOST_TOPICS = 50  # with thumbnails, for one run
MOST_HITS = 10  # thumbnails for one topic
_THUMBNAIL_BYTES = 8 << 20  # a section starts no further run's thumbnails beyond this


def render_report(sections: Sequence[Section], title: str = "shotdex results") -> str:
    """The page, to be saved as UTF-8. It loads nothing, and the same input gives the same text."""
    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(cell=_cell, data_uri=_data_uri)
    environment.tests.update(table=lambda extra: isinstance(extra, Table))
    page = environment.get_template("page.html").render(
        title=title, views=list(map(_view, sections)), width=WIDTH, height=HEIGHT, hits=MOST_HITS
    )
    return page.encode(errors="replace").decode()  # file names can hold bytes that are not text


def shown_topics(topics: Collection[str]) -> list[str]:
    """The topics whose thumbnails are shown: all of them, or some at even steps."""
    ordered = in_order(topics)
    count = min(len(ordered), MOST_TOPICS)
    return [ordered[index * len(ordered) // count] for index in range(count)]


def _view(section: Section) -> dict[str, object]:
    def merit(run: RunResult, measure: str) -> float:
        score = run.scores.get(measure, inf)
        return section.sign(measure) * score if isfinite(score) else -inf

    runs = sorted(section.runs, key=lambda run: (-merit(run, section.measures[0]), run.name))
    return {
        "section": section,
        "runs": runs,
        "parameters": list(dict.fromkeys(name for run in section.runs for name in run.parameters)),
        "best": {
            measure: max(runs, key=lambda run: merit(run, measure)).scores.get(measure)
            for measure in section.measures
            if runs
        },
        "p_values": {
            run.name: randomisation_test(run.topic_scores, runs[0].topic_scores)
            for run in runs[1:]
            if run.topic_scores.keys() & runs[0].topic_scores.keys()
        },
        "validated": any(run.validation_score is not None for run in runs),
        "sweeps": list(sweep_plots(section)),
        "bars": topic_bars(section),
        "galleries": _galleries(runs),
    }


def _galleries(ranked: Sequence[RunResult]) -> dict[str, list[str]]:
    """The topics to show for each run: first for chosen runs and the best, while there is room."""
    galleries = {}
    room = _THUMBNAIL_BYTES
    for run in sorted(ranked, key=lambda run: not (run.chosen or run is ranked[0])):
        if run.hits and room > 0:
            galleries[run.name] = topics = shown_topics(run.hits)
            # A hit without a picture still costs its markup.
            room -= sum(
                200 + len(hit.jpeg or b"") for t in topics for hit in run.hits[t][:MOST_HITS]
            )
    return galleries


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if isfinite(value) else "n/a"
    return "" if value is None else str(value)


def _data_uri(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
