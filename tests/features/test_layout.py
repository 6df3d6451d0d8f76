import cv2
import numpy as np
import pytest
from skimage import data as photos

from shotdex.features.colour_moments import colour_feature
from shotdex.features.edges import edge_feature
from shotdex.features.faces import face_crops, find_faces
from shotdex.features.gabor import gabor_feature


def stripes(degrees, wavelength):
    y, x = np.mgrid[:180, :240]
    across = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    return np.dstack([127 + 120 * np.sin(2 * np.pi * across / wavelength)] * 3).astype(np.uint8)


@pytest.mark.parametrize("shape", [(1, 1), (7, 400), (720, 1280)])
def test_the_features_have_the_papers_sizes_for_any_picture(shape):
    rgb = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    features = [feature(rgb) for feature in (colour_feature, gabor_feature, edge_feature)]
    assert [f.shape for f in features] == [(150,), (108,), (72,)]
    assert all(np.isfinite(f).all() for f in features)
    assert find_faces(rgb).shape == (4, 4)


def test_colour_moments_are_those_of_each_cell():
    rgb = cv2.resize(photos.coffee(), (240, 180))
    cells = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL).reshape(5, 36, 5, 48, 3) / 255
    expected = np.stack([cells.mean(axis=(1, 3)), cells.std(axis=(1, 3))], axis=-1)
    np.testing.assert_allclose(colour_feature(rgb), expected.ravel(), atol=1e-5)


@pytest.mark.parametrize("orientation", range(6))
def test_stripes_excite_the_gabor_filter_of_their_orientation(orientation):
    means = gabor_feature(stripes(30 * orientation, 6)).reshape(9, 6, 2)[..., 0]
    assert set(means.argmax(axis=1)) == {orientation}


@pytest.mark.parametrize("direction", range(8))
def test_edges_fall_in_the_bin_of_their_direction(direction):
    shares = edge_feature(stripes(22.5 * direction, 20)).reshape(9, 8)
    assert set(shares.argmax(axis=1)) == {direction}


def test_a_plain_picture_has_no_texture_or_edges():
    plain = np.full((90, 120, 3), 200, np.uint8)
    assert np.abs(gabor_feature(plain)).max() < 1e-5 and not edge_feature(plain).any()


def test_a_face_is_found_where_it_is():
    boxes = find_faces(photos.astronaut())
    left, top, width, height = boxes[0] * 512
    assert left < 225 < left + width and top < 120 < top + height and 60 < width < 140
    assert face_crops(photos.astronaut(), boxes[:1]).shape == (1, 1024)
    assert not find_faces(photos.rocket()).any()
