import cv2
import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian as scipy_laplacian
from sklearn.neighbors import kneighbors_graph

from shotdex.copies.method import Match, without_overlaps
from shotdex.errors import UserError
from shotdex.features.hsv import hsv_feature
from shotdex.features.lbp import lbp_feature
from shotdex.media.packaged import packaged_photos
from shotdex.media.still import read_still
from shotdex.published.mfh.hashing import (
    Weights,
    laplacian,
    most_bits,
    objective_matrix,
    solve,
    train_hasher,
)
from shotdex.published.mfh.matching import Pair, best_candidate, nearest_codes, similarity
from shotdex.published.mfh.training import training_views

BOTH_WEIGHTS = [Weights(), Weights(neighbours=3, alpha=2.5, beta=0.3, gamma=0.7)]


@pytest.fixture(scope="module")
def views():
    rng = np.random.default_rng(0)
    return [rng.random((60, 14)), rng.random((60, 9))]


def graph(view, neighbours):
    links = kneighbors_graph(view, neighbours).toarray()
    return scipy_laplacian(np.maximum(links, links.T))


def test_the_graph_equals_scikit_learns(views):
    assert np.array_equal(laplacian(views[0], 5), graph(views[0], 5))


@pytest.mark.parametrize("weights", BOTH_WEIGHTS)
def test_the_solution_is_stationary_and_costs_the_sum_of_its_eigenvalues(views, weights):
    k, alpha, beta, gamma = weights
    eigenvalues, y, w = solve(views, 12, weights)
    x, graphs = np.hstack(views), [graph(view, k) for view in views]
    b = y.mean(axis=0) - x.mean(axis=0) @ w
    own = [gamma * np.linalg.solve(g + gamma * np.eye(60), y) for g in graphs]
    misfit = x @ w + b - y

    in_y = gamma * sum(y - y_g for y_g in own) - alpha * misfit
    gradients = [x.T @ misfit + beta * w, misfit.sum(axis=0), in_y - y @ (y.T @ in_y)]
    gradients += [g @ y_g + gamma * (y_g - y) for g, y_g in zip(graphs, own, strict=True)]
    assert max(np.abs(gradient).max() for gradient in gradients) < 1e-13

    cost = alpha * ((misfit**2).sum() + beta * (w**2).sum())
    for g, y_g in zip(graphs, own, strict=True):
        cost += np.trace(y_g.T @ g @ y_g) + gamma * ((y - y_g) ** 2).sum()
    assert cost == pytest.approx(eigenvalues.sum(), abs=1e-11)


@pytest.mark.parametrize("weights", BOTH_WEIGHTS)
def test_codes_are_the_least_eigenvectors_but_for_the_constant_one(views, weights):
    matrix, _ = objective_matrix(views, weights)
    spectrum, (eigenvalues, y, _) = np.linalg.eigvalsh(matrix), solve(views, 12, weights)
    assert -1e-12 < spectrum[0] <= spectrum[-1] <= 2 * weights.gamma + weights.alpha
    assert matrix.sum(axis=1) == pytest.approx(0, abs=1e-12)
    assert eigenvalues == pytest.approx(spectrum[1:13])
    assert y.T @ y == pytest.approx(np.eye(12), abs=1e-12)
    assert y.sum(axis=0) == pytest.approx(0, abs=1e-12)
    assert np.array_equal(y.max(axis=0), np.abs(y).max(axis=0))


def test_each_bit_halves_the_training_frames(views):
    codes = train_hasher(views, 16, Weights()).encode(np.hstack(views))
    assert np.unpackbits(codes, axis=1).sum(axis=0).tolist() == [30] * 16


def test_bits_are_limited_by_frames_and_by_rank(views):
    features = np.hstack(views).astype(np.float32)
    assert [most_bits(f) for f in (features, features[:10], features[[0, 1, 2] * 20])] == [23, 9, 2]


def test_training_takes_a_seeded_sample_without_blank_frames():
    lbp = np.random.default_rng(0).random((100, 256)) / 16
    lbp[::2] = lbp_feature(np.zeros((9, 9, 3), np.uint8))
    numbers = np.arange(100)[:, None]

    def sample(seed):
        return training_views(None, lbp, numbers, 30, 16, seed)[0][1].ravel().tolist()

    assert len(set(sample(0))) == 30 and all(number % 2 for number in sample(0))
    assert sample(0) == sample(0) != sample(1)
    with pytest.raises(UserError, match="blank"):
        training_views(None, lbp[::2], numbers[::2], 30, 16, 0)


def test_light_edits_keep_most_bits_and_unrelated_pictures_half():
    rng, photos = np.random.default_rng(0), list(map(read_still, packaged_photos()))

    def patch(photo):
        top, left = rng.integers(np.subtract(photo.shape[:2], (120, 160)))
        return photo[top : top + 120, left : left + 160]

    def features(pictures):
        return [
            np.array([describe(p) for p in pictures]) for describe in (lbp_feature, hsv_feature)
        ]

    def inset(picture):
        behind = patch(photos[rng.integers(len(photos))]).copy()
        behind[:48, :64] = cv2.resize(picture, (64, 48), interpolation=cv2.INTER_AREA)
        return behind

    patches = [patch(photos[n % len(photos)]) for n in range(900)]
    hasher, held_out = train_hasher(features(patches[:800]), 320, Weights()), patches[800:]
    codes = hasher.encode(np.hstack(features(held_out)))
    assert codes.shape == (100, 40)

    def compared(pictures):
        edited = hasher.encode(np.hstack(features(pictures)))
        found = nearest_codes(edited, codes)[0] == np.arange(100)
        return np.unpackbits(edited ^ codes).mean(), found.mean()

    jpeg = [cv2.IMWRITE_JPEG_QUALITY, 40]
    distances, top_rates = zip(
        compared([p[2:-2, 3:-3] for p in held_out]),
        compared([(255 * (p / 255) ** 0.8).astype(np.uint8) for p in held_out]),
        compared([np.ascontiguousarray(p[:, ::-1]) for p in held_out]),
        compared([cv2.imdecode(cv2.imencode(".jpg", p, jpeg)[1], 1) for p in held_out]),
        compared(list(map(inset, held_out))),
        compared(held_out[1:] + held_out[:1]),
        strict=True,
    )
    assert distances == pytest.approx([0.08, 0.23, 0.27, 0.33, 0.42, 0.50], abs=0.08)
    assert top_rates[0] > 0.95 and top_rates[4] < 0.3


def test_hamming_search_finds_the_first_nearest_code():
    rng = np.random.default_rng(0)
    for size in (3, 40):
        queries, references = (rng.integers(256, size=(n, size), dtype=np.uint8) for n in (50, 300))
        table = np.unpackbits(queries[:, None] ^ references, axis=2).sum(axis=2)
        rows, distances = nearest_codes(queries, references)
        assert np.array_equal(rows, table.argmin(axis=1))
        assert np.array_equal(distances, table.min(axis=1))


def test_similarity_starts_at_half_the_bits():
    assert [similarity(d, 320) for d in (0, 40, 80, 160, 320)] == [1, 0.75, 0.5, 0, 0]


def pair(query_start, file, time, likeness):
    return Pair(query_start, query_start + 1, file, time - 1, time + 2, time, likeness)


def test_confidence_is_the_mean_of_the_best_three_and_the_extent_spans_the_shots():
    pairs = [pair(n, "a", 10 + 30 * n, s) for n, s in enumerate([0.9, 0.1, 0.8, 0.7])]
    assert best_candidate([*pairs, pair(4, "b", 50, 0.79)], 30, 3) == Match(0, 4, "a", 9, 102, 0.8)


def test_a_long_gap_parts_candidates():
    pairs = [pair(0, "a", 10, 0.4), pair(1, "a", 40.5, 0.6), pair(2, "a", 45, 0.7)]
    assert best_candidate(pairs, 30, 3) == Match(1, 3, "a", 39.5, 47, 0.65)
    assert best_candidate([], 30, 3) is None


def test_of_overlapping_results_the_best_stays():
    spans = [("a", 0, 5, 0.6), ("a", 4, 9, 0.9), ("a", 9, 12, 0.3), ("b", 4, 9, 0.5)]
    kept = without_overlaps(Match(0, 5, *span) for span in spans)
    assert [match.score for match in kept] == [0.9, 0.5, 0.3]
