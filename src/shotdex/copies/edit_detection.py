"""Tell from aligned pictures how a copy was framed, and whether it has kept its colours."""

import math

import cv2
import numpy as np

from shotdex.copies.edits import COLOUR_REMOVED, CROPPED, INSET, Edits
from shotdex.copies.footage import Footage
from shotdex.copies.insets import is_outlined
from shotdex.copies.registration import Overlap, mapped, picture_corners

_LEAST_TURN_DEGREES = 6
# One picture is a part of the other if it shows less than this share of it, and an inset's is less.
_WHOLE_SHARE, _INSET_SHARE, _TIGHTEST_CROP_SHARE = 0.9, 0.7, 0.12
# In steps of 8-bit chroma: what counts as colour, and what as none, outright and as a share.
_LEAST_COLOUR, _NO_COLOUR, _LOST_SHARE = 2.5, 2.0, 0.4
_COLOUR_PIXELS, _TONES = 700, 12


def framing_of(overlap: Overlap, source: Footage, query: Footage) -> Edits:
    """From a few frames of both sides."""
    (a, b), (c, d) = overlap.placement[:2, :2].tolist()
    if mirrored := a * d < b * c:
        a, c = -a, -c
    turn = math.degrees(math.atan2(c - b, a + d))
    if abs(turn - (square := 90 * round(turn / 90))) < _LEAST_TURN_DEGREES:
        turn = square
    around_source = _surroundings(query, mapped(overlap.placement, picture_corners(source)))
    back = np.linalg.inv(overlap.placement)
    around_query = _surroundings(source, mapped(back, picture_corners(query)))
    return Edits(
        mirrored,
        round(turn) % 360,
        of_query=(CROPPED,) * (around_query == CROPPED) + (INSET,) * (around_source == INSET),
        of_source=(CROPPED,) * (around_source == CROPPED) + (INSET,) * (around_query == INSET),
    )


def with_colours(edits: Edits, overlap: Overlap, source: Footage, query: Footage) -> Edits:
    """From RGB pictures of both sides."""
    if not (len(source) and len(query)):
        return edits
    ours = _colourfulness(overlap.cut(source, _COLOUR_PIXELS))
    theirs = _colourfulness(overlap.cut(query, _COLOUR_PIXELS, of_query=True))
    if _has_lost_colour(theirs, ours):
        return edits._replace(of_query=(*edits.of_query, COLOUR_REMOVED))
    if _has_lost_colour(ours, theirs):
        return edits._replace(of_source=(*edits.of_source, COLOUR_REMOVED))
    return edits


def _surroundings(outer: Footage, corners: np.ndarray) -> str | None:
    """Why `outer` shows more than the picture within `corners`, if it does."""
    whole = picture_corners(outer)
    low, high = (np.clip(end, whole[0], whole[2]) for end in (corners.min(0), corners.max(0)))
    share = (high - low).prod() / (whole[2] - whole[0]).prod()
    if share > _WHOLE_SHARE:
        return None
    box = np.round(np.array([low, high]) * max(outer.size) + np.divide(outer.size, 2)).astype(int)
    if not is_outlined(outer.pictures, tuple(box.ravel().tolist())):
        return CROPPED if share > _TIGHTEST_CROP_SHARE else INSET
    return INSET if share < _INSET_SHARE else None


def _has_lost_colour(copy: np.ndarray, original: np.ndarray) -> bool:
    """Every picture of the one must lack it, in all but a part that a caption may take."""
    left, had = np.quantile(copy, 0.65, axis=2).max(axis=0), np.median(original, axis=(0, 2))
    return bool(((had > _LEAST_COLOUR) & (left < np.minimum(_LOST_SHARE * had, _NO_COLOUR))).any())


def _colourfulness(pictures: np.ndarray) -> np.ndarray:
    """(pictures, 2, pixels): how far each colour lies from grey, and from a tint such as sepia."""
    found = []
    for picture in pictures:
        pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb).reshape(-1, 3) - 128.0
        pixels = pixels[np.argsort(pixels[:, 0])][: len(pixels) // _TONES * _TONES]
        chroma = pixels[:, 1:].reshape(_TONES, -1, 2)
        untinted = chroma - np.median(chroma, axis=1, keepdims=True)
        found.append([np.linalg.norm(each, axis=2).ravel() for each in (chroma, untinted)])
    return np.array(found)
