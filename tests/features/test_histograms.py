import numpy as np
import pytest
from skimage import color, data, feature

from shotdex.features.histogram import fit
from shotdex.features.hsv import hsv_feature
from shotdex.features.lbp import lbp_codes, lbp_feature, to_grey
from shotdex.media.jpeg import to_jpeg
from shotdex.methods.keyframes import describe


def test_lbp_codes_equal_scikit_images():
    photo = data.astronaut()
    # It samples a circle, anticlockwise from the right: radius 1 meets the sides' neighbours
    # exactly, and radius root 2 the corners'.
    sides, corners = (
        feature.local_binary_pattern(to_grey(photo), 8, radius).astype(int)[1:-1, 1:-1]
        for radius in (1, np.sqrt(2))
    )
    expected = sum(
        ((corners if theirs % 2 else sides) >> theirs & 1) << ours
        for ours, theirs in enumerate([3, 2, 1, 0, 7, 6, 5, 4])
    )
    assert np.array_equal(lbp_codes(photo), expected)


def test_grey_is_the_rounded_weighted_sum():
    photo = data.coffee()
    assert np.abs(to_grey(photo) - photo @ [0.299, 0.587, 0.114]).max() <= 0.5 + 1e-9


def test_a_flat_picture_lands_wholly_in_the_last_lbp_bin():
    assert lbp_feature(np.full((40, 60, 3), 90, np.uint8)).tolist() == [0] * 255 + [1]


def test_hsv_agrees_with_a_histogram_of_scikit_images_colours():
    photo = np.random.default_rng(0).integers(256, size=(200, 300, 3), dtype=np.uint8)
    photo[:100] = data.coffee()[:100, :300]
    counts, _ = np.histogramdd(color.rgb2hsv(photo).reshape(-1, 3), (18, 3, 3), [(0, 1)] * 3)
    # Hues are rounded to two degrees first, which moves a few pixels to the next bin.
    assert np.abs(hsv_feature(photo) ** 2 - counts.ravel() / counts.sum()).sum() < 0.08


@pytest.mark.parametrize(
    ("rgb", "expected"), [((255, 0, 0), 8), ((0, 130, 20), 61), ((9, 9, 9), 0)]
)
def test_a_plain_colour_lands_in_one_hsv_bin(rgb, expected):
    assert hsv_feature(np.full((8, 8, 3), rgb, np.uint8))[expected] == 1


@pytest.mark.parametrize(("describe_one", "size"), [(lbp_feature, 256), (hsv_feature, 162)])
def test_matrices_have_a_unit_row_for_each_picture(describe_one, size):
    matrix = describe([to_jpeg(data.coffee()), to_jpeg(data.rocket())], describe_one, size)
    assert matrix.shape == (2, size)
    assert np.linalg.norm(matrix, axis=1) == pytest.approx(1)
    assert describe([], describe_one, size).shape == (0, size)


def test_pictures_shrink_but_never_grow():
    assert fit(data.coffee()).shape == (213, 320, 3)
    assert fit(data.coffee()[:50, :70]).shape == (50, 70, 3)
    assert not lbp_feature(data.coffee()[:2]).any()
