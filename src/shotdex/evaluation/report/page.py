"""Render the report."""

import base64
from collections.abc import Collection, Sequence
from dataclasses import replace
from math import inf, isfinite, nan

from shotdex.evaluation.report.bars import Bar, limits, place, topic_bars
from shotdex.evaluation.report.content import Picture, RunResult, Section, Table
from shotdex.evaluation.report.plots import sweep_plots
from shotdex.evaluation.runs import in_order, match_topics
from shotdex.evaluation.significance import randomisation_test
from shotdex.templates import load_template

MOST_TOPICS = 50  # with thumbnails, for one run
MOST_HITS = 10  # thumbnails for one topic
_THUMBNAIL_BYTES = 8 << 20  # a section starts no further run's thumbnails beyond this
# The bars in each chart of the overview, by the number of sections, to fit 1366 x 768 pixels.
_OVERVIEW_BARS, _FEWEST_BARS = {1: 18, 2: 7, 3: 7, 4: 7}, 3
_TOPIC_NOUNS = {"tags": "concept", "subjects": "subject", "copies": "transformation"}


def render_report(sections: Sequence[Section], title: str = "shotdex results") -> str:
    """The page, to be saved as UTF-8. It loads nothing, and the same input gives the same text."""
    template = load_template(
        __package__, "page.html", cell=_cell, data_uri=_data_uri, limits=limits, place=place
    )
    rows = _OVERVIEW_BARS.get(len(sections), _FEWEST_BARS)
    views = [_view(section, f"s{number}", rows) for number, section in enumerate(sections, 1)]
    page = template.render(title=title, views=views, hits=MOST_HITS)
    return page.encode(errors="replace").decode()  # file names can hold bytes that are not text


def shown_topics(topics: Collection[str]) -> list[str]:
    """The topics whose thumbnails are shown: all of them, or some at even steps."""
    ordered = in_order(topics)
    count = min(len(ordered), MOST_TOPICS)
    return [ordered[index * len(ordered) // count] for index in range(count)]


def _view(section: Section, anchor: str, rows: int) -> dict[str, object]:
    def merit(run: RunResult, measure: str) -> float:
        score = run.scores.get(measure, inf)
        return section.sign(measure) * score if isfinite(score) else -inf

    main, bars = section.measures[0], topic_bars(section)
    runs = sorted(section.runs, key=lambda run: (-merit(run, main), run.name))
    # A sweep's best run on the test part is picked with hindsight, so its chosen run stands for it.
    tuned = {run.sweep for run in runs if run.chosen and run.sweep}
    leaders = [run for run in runs if run.chosen or run.sweep not in tuned][:rows]
    scored = [bar for run in leaders[:1] for bar in bars.get(run.name, ()) if isfinite(bar.score)]
    warnings = dict.fromkeys(warning for run in runs for warning in run.warnings)
    return {
        "section": section,
        "id": anchor,
        "measure": main,
        "noun": _TOPIC_NOUNS.get(section.task, "topic"),
        "runs": runs,
        "ids": {run.name: f"{anchor}-{rank}" for rank, run in enumerate(runs, 1)},
        "leaders": leaders,
        "leader_bars": [Bar(run.name, run.scores.get(main, nan)) for run in leaders],
        "hardest": sorted(scored, key=lambda bar: section.sign(main) * bar.score)[:rows],
        "warnings": {text: [run for run in runs if text in run.warnings] for text in warnings},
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
        "bars": bars,
        "extras": [_name_topics(extra, section) for extra in section.extras],
        "galleries": _galleries(runs),
    }


def _name_topics(extra: Table | Picture, section: Section) -> Table | Picture:
    """A method's table has the topics file's ids, such as 0661 where the qrels say 1661."""
    if not isinstance(extra, Table) or "topic" not in extra.columns:
        return extra
    at = extra.columns.index("topic")
    ids = match_topics({str(row[at]) for row in extra.rows if len(row) > at}, section.topics)
    rows = [
        [section.label(ids[str(cell)]) if column == at else cell for column, cell in enumerate(row)]
        for row in extra.rows
    ]
    return replace(extra, rows=rows)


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
