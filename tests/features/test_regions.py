import numpy as np
import pytest
from media_makers import photo
from sklearn.cluster import spectral_clustering
from sklearn.metrics import adjusted_rand_score

from shotdex.features.lbp import lbp_feature
from shotdex.features.normalised_cuts import (
    normalised_cut,
    region_histograms,
    region_map,
    region_pictures,
    stretched,
)


def test_regions_follow_colour():
    quarters = np.zeros((120, 200), np.uint8)
    quarters[:, 70:] += 1
    quarters[50:] += 2
    colours = np.array([(200, 30, 30), (30, 160, 40), (30, 40, 200), (230, 220, 60)])
    noise = np.random.default_rng(0).integers(-8, 9, (120, 200, 3))
    found = stretched(region_map((colours[quarters] + noise).astype(np.uint8), 4), quarters.shape)
    assert adjusted_rand_score(quarters.ravel(), found.ravel()) > 0.9
    assert found[-1, -1] == 0  # the largest comes first


def test_the_cut_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 2)) + 5 * np.repeat([(0, 0), (1, 0), (0, 1)], 20, axis=0)
    weights = np.exp(-np.square(points[:, None] - points).sum(axis=2) / 4) - np.eye(60)
    theirs = spectral_clustering(weights, n_clusters=3, random_state=0)
    assert adjusted_rand_score(theirs, normalised_cut(weights, 3)) == 1


def test_a_map_does_not_depend_on_what_was_cut_before():
    first = region_map(photo("coffee"))
    region_map(photo("rocket"))
    assert (region_map(photo("coffee")) == first).all()
    assert len(np.unique(first)) == 8


def test_the_regions_histograms_add_up_to_the_frames():
    rgb = photo("chelsea")
    numbers = region_map(rgb)
    areas = np.bincount(stretched(numbers, rgb.shape)[1:-1, 1:-1].ravel())
    joined = areas @ region_histograms(rgb, numbers, 8) ** 2 / areas.sum()
    assert joined == pytest.approx(lbp_feature(rgb) ** 2, abs=1e-6)


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 3), (40, 40)])
def test_flat_and_tiny_pictures(shape):
    rgb = np.full((*shape, 3), 90, np.uint8)
    numbers = region_map(rgb)
    assert np.isfinite(region_histograms(rgb, numbers, 8)).all()
    assert [crop.size > 0 for crop in region_pictures(rgb, numbers)] == [True] * (numbers.max() + 1)
