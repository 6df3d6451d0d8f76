import re
from dataclasses import replace

import numpy as np
import pytest

from shotdex.evaluation.report.bars import Bar, limits, place, topic_bars
from shotdex.evaluation.report.content import Hit, Picture, RunResult, Section, Table
from shotdex.evaluation.report.page import render_report
from shotdex.evaluation.report.plots import sweep_plots


def result(name, values, **details):
    scores = {str(topic): value for topic, value in enumerate(values)}
    return RunResult(name, {"AP": float(np.mean(values))}, scores, **details)


def table_rows(page):
    rows = re.findall(r"<tr.*?</tr>", page[page.index("<tbody>") : page.index("</tbody>")], re.S)
    return [re.sub("<[^>]+>", " ", row).split() for row in rows]


def unfolded(page):
    """The words that show when the page opens."""
    depth, shown = 0, []
    for part in re.split(r"(</?details)", page[page.index("<body>") :]):
        depth += {"<details": 1, "</details": -1}.get(part, 0)
        if not depth:
            shown.append(part)
    return " ".join(re.sub("<[^>]+>", " ", "".join(shown)).split())


@pytest.fixture
def section():
    hits = {"0": [Hit(b"a", "s1", True), Hit(b"b", "s2", False), Hit(None, "s3", None)]}
    runs = [
        result("low", [0.1, 0.2, 0.3], parameters={"k": 1}, chosen=True, validation_score=0.9),
        result("high", [0.4, 0.5, 0.6], parameters={"k": 100}, hits=hits),
    ]
    return Section("news", "search", ["AP"], runs, smoke_test=True)


def test_the_page_ranks_tests_and_marks_runs(section):
    page = render_report([section])
    assert table_rows(page) == [
        ["high", "0.5000", "best", "100"],
        ["low", "chosen", "on", "validation", "0.2000", "0.2500", "0.9000", "1"],
    ]
    assert "Smoke test, not a result" in page
    assert re.findall(r'<figure class="(\w+)"', page) == ["right", "wrong", "unjudged"]
    assert "<figcaption>k</figcaption><img" in page
    assert not re.findall(r'(?:src|href)="(?!#|data:)', page)
    assert render_report([section]) == page


def test_lower_can_be_better(section):
    section = replace(section, lower_is_better={"AP"}, smoke_test=False)
    page = render_report([section])
    assert [row[0] for row in table_rows(page)] == ["low", "high"]
    assert "Smoke" not in page
    assert [bar.best for bar in topic_bars(section)["high"]] == [0.1, 0.2, 0.3]
    assert "lower is better 0 0.6 low" in unfolded(page)
    assert "2 0.3000 1 0.2000 0 0.1000" in unfolded(page)  # the hardest first


def test_the_page_opens_with_the_best_runs_and_warnings_and_folds_the_rest(section):
    runs = [result(f"run{n}", [n / 20], warnings=["too few"] * (n < 6)) for n in range(12)]
    extras = [Table("weights", ["colour"], [["mauve"]])]
    page = render_report([replace(section, runs=[*runs, *section.runs], extras=extras)] * 4)
    shown = unfolded(page)
    assert shown.count("run11 0.5500") == shown.count("7 of 14 runs") == 4
    assert shown.count("run2 and 2 more: too few") == 4
    for folded in ("run0", "p against best", "mauve", "Top hits", "swept parameter"):
        assert folded in page and folded not in shown
    assert not re.search("<details[^>]* open", page.replace(" open><summary><b>weights", ""))
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall(' id="(.*?)"', page))


def test_the_chosen_run_stands_for_its_sweep(section):
    runs = [replace(run, sweep="k") for run in section.runs]
    shown = unfolded(render_report([replace(section, runs=runs)]))
    assert "low chosen on validation 0.2000" in shown and "0.5000" not in shown


def test_topics_are_named_in_charts_hits_and_methods_tables():
    run = RunResult("a", {"AP": 0.5}, {"1661": 0.5}, hits={"1661": []})
    table = Table("weights", ["word", "topic"], [["x", "0661"], ["y", "7"], ["short row"]])
    section = Section("news", "search", ["AP"], [run], topics={"1661": "a boat"}, extras=[table])
    page = render_report([section])
    assert "Hardest topics for a" in unfolded(page) and "1661 a boat 0.5000" in unfolded(page)
    assert "<h4>1661 a boat" in page
    assert "<td>x</td><td>1661 a boat</td>" in page and "<td>y</td><td>7</td>" in page


def test_bars_start_at_zero():
    ends = limits([Bar("a", -1.0), Bar("b", 0.5, 0.2, 3.0), Bar("c", np.inf)])
    assert [place(s, *ends) for s in (-1, 0, np.nan, 3)] == ["0.0%", "25.0%", "25.0%", "100.0%"]


def test_users_text_stays_text():
    text = '"><script>$\\x$'
    details = {
        "hits": {text: [Hit(b"a", text, True)]},
        "provenance": {text: text},
        "warnings": [text],
    }
    runs = [
        RunResult(text + end, {text: 1.0}, {text: 1.0}, {text: text + end}, text, **details)
        for end in "ab"
    ]
    extras = [
        Table(text, [text], [[text]], text),
        Picture(text, b"a", text),
    ]
    section = Section(text, text, [text], runs, (), {text: text}, False, extras)
    page = render_report([section], text)
    assert "<script" not in page
    assert "&lt;script&gt;$\\x$" in page
    assert b"&lt;script&gt;$\\x$</text>" in next(sweep_plots(section)).data


def test_missing_scores_and_empty_sections():
    runs = [RunResult("none", {}), result("nan", [np.nan]), result("zero", [0.0])]
    page = render_report([Section("a", "b", ["AP"], runs), Section("c", "d", ["AP"], [])])
    assert [row[0] for row in table_rows(page)] == ["zero", "nan", "none"]
    assert "No run was scored" in page


def test_a_large_sweep_makes_a_small_page():
    hits = {str(topic): [Hit(bytes(4000), "s", True)] * 20 for topic in range(1000)}
    scores = np.random.default_rng(0).random((40, 1000))
    runs = [result(f"run{index}", values, hits=hits) for index, values in enumerate(scores)]
    page = render_report([Section("a", "b", ["AP"], runs)])
    assert len(page) < 15e6
    assert "Top hits for 50 of 1000 topics" in page and "left out" in page
    assert "Mean of 10, such as" in page
