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
_WHOLE_SHARE, _INSET_SHARE = 0.88, 0.7
# In steps of 8-bit chroma: what counts as colour, and the share of it that counts as none.
_LEAST_COLOUR, _LOST_SHARE = 3.0, 0.28
_COLOUR_PIXELS = 700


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
    if ((ours > _LEAST_COLOUR) & (theirs < _LOST_SHARE * ours)).any():
        return edits._replace(of_query=(*edits.of_query, COLOUR_REMOVED))
    if ((theirs > _LEAST_COLOUR) & (ours < _LOST_SHARE * theirs)).any():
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
    is_inset = share < _INSET_SHARE and is_outlined(outer.pictures, tuple(box.ravel().tolist()))
    return INSET if is_inset else CROPPED


def _colourfulness(pictures: np.ndarray) -> np.ndarray:
    """How far colours lie from grey, and from a tint such as sepia. A caption moves neither."""
    found = []
    for picture in pictures:
        pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb).reshape(-1, 3).astype(float)
        tones, chroma = np.vander(pixels[:, 0] / 255, 4), pixels[:, 1:] - 128
        untinted = chroma - tones @ np.linalg.lstsq(tones, chroma)[0]
        found.append([np.quantile(np.hypot(*each.T), 0.7) for each in (chroma, untinted)])
    return np.mean(found, axis=0)
