import numpy as np
import pytest
from scipy.stats import permutation_test

from shotdex.evaluation.significance import randomisation_test


@pytest.mark.parametrize(("topics", "tolerance"), [(2, 1e-12), (8, 1e-12), (11, 1e-12), (40, 0.02)])
def test_equals_scipy(topics, tolerance):
    first, second = np.random.default_rng(topics).integers(0, 10, (2, topics)) / 10
    theirs = permutation_test(
        (np.round(10 * (first - second)),), np.sum, permutation_type="samples", random_state=0
    )
    runs = [{str(topic): value for topic, value in enumerate(run)} for run in (first, second)]
    assert randomisation_test(*runs) == pytest.approx(theirs.pvalue, abs=tolerance)
    assert randomisation_test(*runs) == randomisation_test(*runs[::-1])


def test_only_shared_topics_count():
    assert randomisation_test({"1": 0.5, "2": 1.0}, {"1": 0.5, "3": 0.0}) == 1.0


def test_a_sampled_p_value_is_never_zero():
    better, worse = ({str(topic): value for topic in range(100)} for value in (1.0, 0.0))
    assert randomisation_test(better, worse, trials=999) == 0.001
