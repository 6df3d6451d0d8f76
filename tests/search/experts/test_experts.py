import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from shotdex.published.cmu.experts.commercials import commercial_score
from shotdex.published.cmu.experts.face_matching import eigenfaces
from shotdex.published.cmu.experts.negative_feedback import FeatureSpace, irrelevant
from shotdex.published.cmu.experts.people import recurrences
from shotdex.published.cmu.experts.text import spread


@pytest.mark.parametrize(("trade_off", "expected"), [(1, [10, 9]), (0.3, [10, 1])])
def test_the_worked_example_of_maximal_marginal_irrelevance(trade_off, expected):
    points = np.array([1, 2, 5, 9, 10])
    picked = irrelevant(1 - points / 10, lambda n: 1 - abs(points - points[n]) / 10, 2, trade_off)
    assert points[picked].tolist() == expected


def test_feedback_scores_are_an_svms_decision_values():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 8)) + 3 * (np.arange(200) < 20)[:, None]
    examples = rng.normal(size=(3, 8)) + 3
    scores = FeatureSpace(features).scores(examples, trade_off=1)
    assert set(np.argsort(-scores)[:20]) == set(range(20))

    points, positives = ((x - features.mean(0)) / features.std(0) for x in (features, examples))
    width = np.median(((points[:, None] - points) ** 2).sum(axis=2)[np.triu_indices(200, 1)])
    farthest = np.argsort(-((points[:, None] - positives) ** 2).sum(axis=2).min(axis=1))[:10]
    svm = SVC(gamma=1 / width, class_weight="balanced")
    svm.fit(np.concatenate([positives, points[farthest]]), [1] * 3 + [0] * 10)
    np.testing.assert_allclose(scores, svm.decision_function(points), atol=1e-6)


@pytest.mark.parametrize("pictures", [1, 5])
def test_feedback_copes_with_a_collection_of_one_picture_or_its_copies(pictures):
    scores = FeatureSpace(np.ones((pictures, 4), np.float32)).scores(np.zeros((1, 4), np.float32))
    assert scores.shape == (pictures,) and np.isfinite(scores).all()


def test_a_text_score_halves_with_each_shot_of_distance_within_its_file():
    scores, files = np.array([0, 0, 0, 8, 0, 0, 0, 1.0]), np.array([0, 0, 0, 0, 0, 1, 1, 1])
    assert spread(scores, files).tolist() == [0, 2, 4, 8, 4, 0.25, 0.5, 1]
    assert spread(scores[3:4], files[3:4]).tolist() == [8]


def test_an_anchor_is_a_face_shot_that_the_video_returns_to():
    shots = np.array([0, 0, 3, 4, 5, 8, 9, 12])
    studio = np.isin(shots, [0, 5, 12])
    colours = np.where(studio, 0.2, np.where(shots < 5, 0.6, 0.2))[:, None]
    boxes = np.where(studio | (shots < 5), 0.3, 0.7)[:, None]
    assert recurrences(shots, boxes, colours).tolist() == (2 * studio).tolist()


def test_a_commercial_cuts_quickly_between_black_frames():
    cuts, blacks = np.array([20, *range(100, 130, 2), 200.0]), np.array([0, 100, 130, 400.0])
    assert commercial_score(115, cuts, blacks) == 1.5
    assert commercial_score(115, cuts, np.array([])) == 0.5
    assert commercial_score(60, cuts, blacks) == 0


def test_eigenfaces_are_principal_components():
    pixels = np.random.default_rng(0).integers(0, 256, (12, 64), np.uint8)
    _, axes = eigenfaces(pixels)
    expected = PCA(11).fit(pixels).components_
    np.testing.assert_allclose(np.abs(axes @ expected.T), np.eye(11), atol=1e-3)
