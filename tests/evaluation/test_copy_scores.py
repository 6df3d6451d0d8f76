import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import det_curve

from shotdex.copies.method import Match
from shotdex.errors import UserError
from shotdex.evaluation.copy_runs import ccd_run
from shotdex.evaluation.copy_scores import (
    PROFILES,
    Outcome,
    Query,
    Source,
    Verdict,
    beta,
    judge,
    localisation_f1,
    overall,
)
from shotdex.experiments.copy_settings import CopyCosts

SOURCE = Source("a", 10, 20)
# Five hours of queries, four of them with a copy.
QUERIES = [Query(str(n), "t", 3600, [SOURCE] if n < 4 else []) for n in range(5)]


def betas(**costs):
    costs = CopyCosts(**costs)
    return {name: beta(getattr(costs, name), costs.miss, costs.target_rate) for name in PROFILES}


def claim(start=10, end=20, score=0.9, file="a"):
    return Match(0, end - start, file, start, end, score)


def measures(matches, threshold=0.5, **costs):
    return Outcome.of(QUERIES, matches, 400).measures(threshold, betas(**costs))


def test_beta():
    assert betas() == pytest.approx({"nofa": 20_000, "balanced": 20})
    assert betas(miss=1) == pytest.approx({"nofa": 200_000, "balanced": 200})


@pytest.mark.parametrize(("miss", "balanced", "nofa"), [(1, 0.35, 100.25), (10, 0.26, 10.25)])
def test_three_of_four_found_with_one_false_alarm(miss, balanced, nofa):
    scores = measures({query: [claim()] for query in "0124"}, miss=miss)
    assert (scores["NDCR-balanced"], scores["NDCR-nofa"]) == pytest.approx((balanced, nofa))
    assert (scores["minNDCR-balanced"], scores["minNDCR-nofa"]) == pytest.approx((balanced, 1))
    assert (scores["missed"], scores["false-alarms"], scores["F1"]) == (0.25, 1, 1)


def test_an_empty_run_costs_one_and_a_perfect_run_nothing():
    for matches, cost in (({}, 1), ({query: [claim()] for query in "0123"}, 0)):
        assert [value for name, value in measures(matches).items() if "NDCR" in name] == [cost] * 4


def test_a_score_at_the_threshold_is_asserted_and_the_best_threshold_is_found():
    matches = {"0": [claim(score=0.5)], "1": [claim(15, 30, 0.3)], "4": [claim(score=0.2)]}
    scores = measures(matches)
    assert (scores["NDCR-nofa"], scores["minNDCR-nofa"], scores["F1"]) == (0.75, 0.5, 1)
    assert measures(matches, 0.3)["F1"] == pytest.approx(0.7)


def test_localisation():
    assert localisation_f1(claim(15, 30), SOURCE) == pytest.approx(0.4)
    assert localisation_f1(claim(20, 30), SOURCE) == localisation_f1(claim(file="b"), SOURCE) == 0


def test_one_result_hits_the_best_scored_then_the_best_placed():
    def hits(*scores):
        verdicts = judge(QUERIES[0], [claim(10, 12, scores[0]), claim(12, 20, scores[1])])
        return [verdict.f1 > 0 for verdict in verdicts]

    assert hits(0.9, 0.8) == [True, False]
    assert hits(0.8, 0.8) == [False, True]


def test_each_source_of_a_compilation_needs_a_result_of_its_own():
    query = Query("q", "t", 20, [SOURCE, Source("a", 30, 40)])
    assert Outcome.of([query], {"q": [claim(10, 40)]}, 1).at(0).missed == 0.5
    assert Outcome.of([query], {"q": [claim(), claim(30, 40)]}, 1).at(0) == (0.9, 0, 0)


@pytest.mark.parametrize(
    ("matches", "cause"),
    [([claim(), claim(19, 25)], "overlap"), ([claim(score=math.nan)], "finite")],
)
def test_invalid_results_are_rejected(matches, cause):
    with pytest.raises(UserError, match=cause):
        judge(QUERIES[0], matches)


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from([0.0, 0.5]))), st.integers(0, 10))
def test_the_minimal_cost_is_the_least_actual_one(rows, threshold):
    outcome = Outcome(list(map(Verdict._make, rows)), len(rows) + 1, 300.0)
    scores = outcome.measures(threshold, betas())
    for name, value in betas().items():
        assert scores[f"minNDCR-{name}"] <= min(1, scores[f"NDCR-{name}"])
        assert scores[f"minNDCR-{name}"] == min(outcome.at(t).cost(value) for t in range(11))


def test_the_curve_equals_scikit_learns():
    rng = np.random.default_rng(0)
    right = rng.random(200) < 0.5
    scores = (rng.normal(size=200) + right).round(1)
    outcome = Outcome(list(map(Verdict, scores, right * 1.0)), right.sum(), (~right).sum())
    for alarms, missed, threshold in zip(*det_curve(right, scores), strict=True):
        assert outcome.at(threshold)[1:] == pytest.approx((missed, alarms))


def test_each_transformation_has_its_own_best_threshold():
    outcomes = [Outcome([Verdict(top, 1), Verdict(top - 0.1, 0)], 1, 1) for top in (0.9, 0.3)]
    scores = overall(outcomes, 0.5, betas())
    assert (scores["minNDCR-nofa"], scores["NDCR-balanced"], scores["missed"]) == (0, 10.5, 0.5)


def test_run_file():
    matches = {"1": [Match(3, 18.5, "my ref.mp4", 10, 25.5, 0.93)], "2": []}
    assert ccd_run("demo1", "balanced", 0.5, matches, {"cpu": "2-core\nx86-64"}).splitlines() == [
        *("I demo1", "P BALANCED", "V 0.5", "S unstated", "C 2-core x86-64", "M unstated"),
        *("T 1 0", "T 2 0", "R 1 my_ref.mp4 10.000 25.500 0.93 3.000"),
    ]
