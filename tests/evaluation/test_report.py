import re
from dataclasses import replace

import numpy as np
import pytest

from shotdex.evaluation.report.content import Hit, Picture, RunResult, Section, Table
from shotdex.evaluation.report.page import render_report
from shotdex.evaluation.report.topic_bars import topic_bars


def result(name, values, **details):
    scores = {str(topic): value for topic, value in enumerate(values)}
    return RunResult(name, {"AP": float(np.mean(values))}, scores, **details)


def table_rows(page):
    rows = re.findall(r"<tr.*?</tr>", page[page.index("<tbody>") : page.index("</tbody>")], re.S)
    return [re.sub("<[^>]+>", " ", row).split() for row in rows]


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
    assert "<figcaption>k</figcaption><svg" in page
    assert not re.findall(r'(?:src|href)="(?!#|data:)', page)
    assert render_report([section]) == page


def test_lower_can_be_better(section):
    section = replace(section, lower_is_better={"AP"}, smoke_test=False)
    page = render_report([section])
    assert [row[0] for row in table_rows(page)] == ["low", "high"]
    assert "Smoke" not in page
    bars = topic_bars(section)
    assert re.findall(r"M[\d. ]+", bars.best) == re.findall(r"M[\d. ]+", bars.bars["low"])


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
    assert "&lt;script&gt;$\\x$</text>" in page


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
