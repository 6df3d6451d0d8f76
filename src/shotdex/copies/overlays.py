"""Tell what was drawn on a photo from what stood before the camera.

Two photos from a tripod agree as well as a photo and its captioned copy do, so only the kind of
their difference tells them apart. What is drawn is thin, rectangular, or of a few even inks.
"""

import cv2
import numpy as np

from shotdex.copies.footage import Footage
from shotdex.copies.registration import Overlap

_PIXELS = 60_000
# A difference has this many levels, is as thick as the disc, and takes this share of the picture.
_LEVELS, _DISC, _LEAST_SHARE = 16, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5)), 0.008
# A rectangle fills this share of its box, or else this share of the box and of two of its sides.
_FULL_BOX, _FULL_SIDE = 0.83, 0.67
# In levels a pixel. Light on a thing gives slopes between these; ink is even, and ends abruptly.
_SHADING, _SHADED_SHARE = (0.8, 6.0), 0.36
# Less is a vignette or a shadow, and more is lettering.
_LEAST_SLOPE, _LETTERING_SLOPE = 1.5, 17.0
_INKS, _INK_LEVELS, _INKED_SHARE = 4, 2.5, 0.78


def differ_in_scene(overlap: Overlap, source: Footage, query: Footage) -> bool:
    """Whether one of two aligned RGB photos shows a thing that the other does not."""
    pair = overlap.cut(source, _PIXELS)[0], overlap.cut(query, _PIXELS, of_query=True)[0]
    soft = [cv2.GaussianBlur(photo.astype(np.float32), (0, 0), 1.2) for photo in pair]
    # A filter may take colour away, which can be predicted in one direction only.
    differs = np.minimum(_unexplained(*soft), _unexplained(*soft[::-1])) > _LEVELS
    thick = cv2.morphologyEx(differs.astype(np.uint8), cv2.MORPH_OPEN, _DISC)
    count, labels = cv2.connectedComponents(cv2.dilate(thick, _DISC))
    blobs = ((labels == label).astype(np.uint8) for label in range(1, count))
    return any(
        (blob & thick).mean() > _LEAST_SHARE and not _is_rectangle(blob) and _is_thing(blob, *pair)
        for blob in blobs
    )


def _is_rectangle(blob: np.ndarray) -> bool:
    """Parts may be missing, where it happens to look like what it hides."""
    left, top, width, height = cv2.boundingRect(blob)
    box = blob[top : top + height, left : left + width]
    sides = (each[[2, -3]].mean(axis=1).max() for each in (box, box.T))
    return bool(box.mean() > _FULL_BOX or min(box.mean(), *sides) > _FULL_SIDE)


def _is_thing(blob: np.ndarray, under: np.ndarray, over: np.ndarray) -> bool:
    """Whether the photo that has the blob's outline shows something lit and shaded there."""
    below, above = (_slopes(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)) for photo in (under, over))
    inside = cv2.erode(blob, _DISC)
    outline = _slopes(cv2.GaussianBlur(inside.astype(np.float32), (0, 0), 1.5)).conj()
    if np.sqrt(abs((below * outline).real)).sum() > np.sqrt(abs((above * outline).real)).sum():
        under, over, below, above = over, under, above, below
    below, above = below[blob > 0], above[blob > 0]
    if np.vdot(below, above).real > 0.6 * np.linalg.norm(below) * np.linalg.norm(above):
        return False  # the same edges, in other tones
    slopes = abs(_slopes(cv2.medianBlur(over, 3))[inside > 0]).mean(axis=1)
    core = cv2.erode(inside, _DISC) > 0
    return bool(
        _LEAST_SLOPE < abs(above).mean() < _LETTERING_SLOPE
        and ((slopes > _SHADING[0]) & (slopes < _SHADING[1])).mean() > _SHADED_SHARE
        and core.any()
        and not _is_inked(under[core], over[core])
    )


def _unexplained(given: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """How far each pixel is from what a change of tones and colours makes of the other photo's."""
    pixels, goal = given.reshape(-1, 3) / 255, wanted.reshape(-1, 3)
    terms = np.column_stack([np.ones(len(pixels), np.float32), pixels, pixels**2, pixels**3])
    some, weights = np.s_[::17], np.ones((len(terms[::17]), 1), np.float32)
    for _ in range(6):
        fit = np.linalg.lstsq(terms[some] * weights, goal[some] * weights, 1e-3)[0]
        weights = 1 / (1 + abs(terms[some] @ fit - goal[some]).max(axis=1, keepdims=True) / 4)
    return abs(terms @ fit - goal).max(axis=1).reshape(given.shape[:2])


def _slopes(photo: np.ndarray) -> np.ndarray:
    across, down = (cv2.Sobel(photo, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    return across + 1j * down


def _is_inked(under: np.ndarray, over: np.ndarray) -> bool:
    """Whether most of these pixels are a few even inks, opaque or letting `under` show through."""
    under, over = (each[:: 1 + len(each) // 200].astype(float) for each in (under, over))
    layers = [over - share * under for share in (0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)]
    # A faint watermark's outline may not tell which photo has it.
    layers += [under - share * over for share in (0.5, 0.6, 0.7)]
    for inks in layers:
        steps = inks[:, None] - inks
        # JPEG keeps brightness better than colour.
        same = (abs(steps @ (0.3, 0.59, 0.11)) < _INK_LEVELS) & (
            abs(steps).max(2) < 6 * _INK_LEVELS
        )
        left = np.ones(len(inks), bool)
        for _ in range(_INKS):
            left &= ~same[(same & left).sum(axis=1).argmax()]
        if left.mean() < 1 - _INKED_SHARE:
            return True
    return False
