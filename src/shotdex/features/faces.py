"""Find frontal faces with scikit-image's cascade, and cut them out for comparing."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from shotdex.features.histogram import fit

MOST_FACES = 4
CROP_SIDE = 32

_WINDOW = 24


def find_faces(rgb: np.ndarray) -> np.ndarray:
    """(MOST_FACES, 4): left, top, width and height as shares of the picture, the largest first.

    Rows past the last face are zero.
    """
    grey = cv2.cvtColor(fit(rgb), cv2.COLOR_RGB2GRAY)
    boxes = np.zeros((MOST_FACES, 4), np.float32)
    if (side := min(grey.shape)) <= _WINDOW:
        return boxes
    found = _cascade().detect_multi_scale(
        grey, scale_factor=1.15, step_ratio=1, min_size=(_WINDOW, _WINDOW), max_size=(side, side)
    )
    listed = sorted(((f["width"], f["height"], f["c"], f["r"]) for f in found), reverse=True)
    for box, (width, height, left, top) in zip(boxes, listed, strict=False):
        box[:] = np.divide((left, top, width, height), grey.shape[::-1] * 2)
    return boxes


def face_crops(rgb: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(faces, CROP_SIDE²) uint8, with their grey levels equalised."""
    grey, crops = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), []
    for box in boxes[boxes[:, 2] > 0]:
        left, top, width, height = np.rint(box * (grey.shape[::-1] * 2)).astype(int)
        face = grey[top : top + height, left : left + width]
        small = cv2.resize(face, (CROP_SIDE, CROP_SIDE), interpolation=cv2.INTER_AREA)
        crops.append(cv2.equalizeHist(small).ravel())
    return np.array(crops, np.uint8).reshape(len(crops), CROP_SIDE**2)


@cache
def _cascade() -> Any:
    from skimage.data import lbp_frontal_face_cascade_filename
    from skimage.feature import Cascade

    return Cascade(lbp_frontal_face_cascade_filename())
