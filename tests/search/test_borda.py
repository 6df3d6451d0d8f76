import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from shotdex.published.cmu.borda import fuse, ranks, rerank

MISSING = -np.inf
rows = st.lists(st.integers(-5, 5), min_size=6, max_size=6)


def test_the_worked_example():
    # Of four shots, the first is ranked 1 by one expert and 3 by the other.
    scores = np.array([[9, 3, 2, 1], [2, 4, 3, 1]], float)
    assert fuse(scores, np.array([2, -1]), "borda")[0] == 1.25


@given(rows)
def test_ranks_are_scipys(row):
    assert ranks(np.array(row, float)).tolist() == rankdata(-np.array(row)).tolist()


@given(rows, rows, st.sampled_from(["borda", "reciprocal-rank"]))
def test_an_increasing_transform_of_an_experts_scores_changes_nothing(first, second, rule):
    weights = np.array([2, -1])
    plain = fuse(np.array([first, second], float), weights, rule)
    bent = fuse(np.array([np.exp(first), np.power(second, 3) - 7]), weights, rule)
    assert plain.tolist() == bent.tolist()


def test_a_shot_missing_from_a_list_scores_zero_there_and_one_in_no_list_is_left_out():
    scores = np.array([[5, MISSING, 1, MISSING], [MISSING, 1, 1, MISSING], [1, 2, 3, 4]])
    assert fuse(scores, np.array([1, 1, 0]), "borda").tolist() == [0.75, 0.625, 1.125, MISSING]


def test_shots_missing_from_a_list_of_negative_weight_come_first():
    assert fuse(np.array([[1, MISSING]]), np.array([-1]), "borda").tolist() == [-0.5, 0]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("sum", [2.5, 2.0, 0]),
        ("product", np.log([0.5, 0.25, 1e-18])),
        ("reciprocal-rank", [2 + 61 / 62, 2 * 61 / 62 + 1, 3 * 61 / 63]),
    ],
)
def test_the_other_rules(rule, expected):
    scores = np.array([[10, 5, 0], [2, 3, 1]], float)
    np.testing.assert_allclose(fuse(scores, np.array([2, 1]), rule), expected, atol=1e-5)


def test_only_the_best_text_hits_are_reranked():
    text, colour = np.array([5, 4, 3, 2, MISSING, MISSING]), np.arange(6.0)
    scores, weights = np.array([text, colour]), np.array([1, 5])

    def order(count):
        return np.argsort(-rerank(scores, weights, "borda", text, count)).tolist()

    assert order(2) == [1, 0, 2, 3, 5, 4]
    assert order(3) == [2, 1, 0, 3, 5, 4]
    assert order(5) == order(400) == [5, 4, 3, 2, 1, 0]
