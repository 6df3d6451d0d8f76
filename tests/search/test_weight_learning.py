import numpy as np
import pytest
from scipy.optimize import minimize

from shotdex.published.cmu.borda import scaled
from shotdex.published.cmu.query_types import guess_type
from shotdex.published.cmu.weight_learning import co_retrieval, supervised


def experts(items=300):
    """One that finds the relevant items, one that shuns them, noise, and one that lists nothing."""
    rng, relevant = np.random.default_rng(0), np.arange(items) < 40
    scores = rng.normal(size=(4, items)) + np.outer([2, -2, 0, 0], relevant)
    scores[3] = -np.inf
    return scaled(scores, "borda"), relevant


def test_supervised_weights_are_those_of_balanced_logistic_regression():
    evidence, relevant = experts()
    signs, shares = np.where(relevant, 1, -1), np.where(relevant, 150 / 40, 150 / 260)

    def loss(w):
        return w[:3] @ w[:3] / 2 + shares @ np.logaddexp(0, -signs * (w[:3] @ evidence[:3] + w[3]))

    best = minimize(loss, np.zeros(4)).x[:3]
    learnt = supervised(evidence, relevant, np.array([1, 1, 1, 2]))
    np.testing.assert_allclose(learnt, [*(3 * best / np.abs(best).sum()), 2], atol=1e-3)
    assert learnt[0] > 1 and learnt[1] < -1


def test_co_retrieval_learns_from_text_hits_but_not_the_text_weight():
    evidence, relevant = experts()
    text = np.where(relevant, 1.0, -np.inf)
    evidence[3] = scaled(text[None], "borda")
    learnt = co_retrieval(evidence, text, np.arange(4) == 3, np.array([0, 1, 1, 2]))
    assert learnt[3] == 2 and np.abs(learnt[:3]).sum() == pytest.approx(3)
    assert learnt[0] > 1 and learnt[1] < -1 and abs(learnt[2]) < 0.5


def test_only_the_hundred_best_text_hits_are_positives():
    text = -np.arange(400.0)
    evidence = np.array([text > -100, (text <= -100) & (text > -350)], float)
    learnt = co_retrieval(evidence, text, np.zeros(2, bool), np.ones(2))
    assert learnt[0] > 0 > learnt[1]


def test_nothing_is_learnt_without_positives():
    evidence, _ = experts()
    assert supervised(evidence, np.zeros(300, bool), np.ones(4)) is None
    assert co_retrieval(evidence, np.full(300, -np.inf), np.zeros(4, bool), np.ones(4)) is None


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Find shots of Pope John Paul II", "person"),
        ("a woman feeding a dog", "person"),
        ("Find shots of an airplane taking off", "aircraft-or-animal"),
        ("Find shots of one or more cats.", "aircraft-or-animal"),
        ("Find shots of the Sphinx", "other"),
        ("A Roman arch", "other"),
        ("", "other"),
    ],
)
def test_a_topics_type_is_guessed_from_its_words(text, kind):
    assert guess_type(text) == kind
