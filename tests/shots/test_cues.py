import cv2
import numpy as np
from scipy import ndimage

from shotdex.shots.cues import REACH, cues
from shotdex.shots.motion import detail, mismatch, texture
from shotdex.shots.sketch import SHAPE, planes, sketch


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def test_a_sketch_is_close_to_an_area_average():
    y = cv2.resize(noise(18, 32), (1920, 1080), interpolation=cv2.INTER_CUBIC)
    u, v = y[::2, ::2], 255 - y[::2, ::2]
    for small, plane in zip(planes(sketch(y, u, v)), (y, u, v), strict=True):
        exact = cv2.resize(plane, small.shape[::-1], interpolation=cv2.INTER_AREA)
        assert cv2.absdiff(small, exact).mean() < 3


def test_detail_is_each_frames_own_laplacian():
    stack = noise(3, 8, 16)
    expected = [ndimage.laplace(frame.astype(int), mode="nearest") for frame in stack]
    assert np.array_equal(detail(stack), expected)


def test_motion_and_dimming_match_but_another_picture_does_not():
    first, other = noise(2, 32, 64)
    textures = texture(
        detail(np.stack([first, np.roll(first, (1, -2), (0, 1)), first // 2, other]))
    )
    moved, dimmed, replaced = mismatch(textures[[0, 0, 0]], textures[1:])[:, 0]
    assert max(moved, dimmed) < 0.25 and replaced > 0.5


def test_cues_depend_only_on_nearby_ticks():
    sketches, shown = noise(100, *SHAPE), np.arange(200) // 2
    whole = cues(sketches, shown)
    assert len(whole) == 200 - 2 * REACH
    np.testing.assert_allclose(cues(sketches[20:80], shown[:120]), whole[40:96], atol=0.02)
