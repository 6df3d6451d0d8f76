"""The subject of a keyframe: a small part of the picture in which something happens.

A model that is shown the whole frame overlooks it. Its place is kept in the JPEG's Exif field
`SubjectArea`, and so goes wherever the picture goes, as into merged batches.
"""

import io
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, Image

from shotdex.media.jpeg import from_jpeg
from shotdex.shots.novelty import HEIGHT, WIDTH, new_pixels, novelty

_LEAST_NOVELTY, _LARGEST_SHARE = 0.45, 0.35
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_APP1, _SUBJECT_AREA = b"\xff\xe1", 0x9214


class Area(NamedTuple):
    """In shares of the picture's width and height; `x` and `y` are its middle."""

    x: float
    y: float
    width: float
    height: float


def find_subject(glimpse: np.ndarray, others: Iterable[np.ndarray]) -> Area | None:
    """The largest patch that none of the others shows, if it is distinct and not too large."""
    new = new_pixels(glimpse, others)
    if (novelties := novelty(new)).max() < _LEAST_NOVELTY or new.mean() > _LARGEST_SHARE:
        return None
    # What resembles the background by chance is filled in, and specks go.
    solid = cv2.morphologyEx(new.view(np.uint8), cv2.MORPH_CLOSE, _NEIGHBOURS)
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, _NEIGHBOURS)
    # Parts of one thing lie within a window of each other.
    _, patches = cv2.connectedComponents((novelties > 0.2).view(np.uint8))
    patches *= solid
    if not patches.any():
        return None
    largest = 1 + np.bincount(patches.ravel())[1:].argmax()
    left, top, width, height = cv2.boundingRect((patches == largest).view(np.uint8))
    area = Area(
        (left + width / 2) / WIDTH, (top + height / 2) / HEIGHT, width / WIDTH, height / HEIGHT
    )
    return area if area.width * area.height <= _LARGEST_SHARE else None


def with_subject(jpeg: bytes, area: Area) -> bytes:
    """The picture is not encoded again."""
    size = Image.open(io.BytesIO(jpeg)).size
    exif = Image.Exif()
    pixels = tuple(round(share * side) for share, side in zip(area, 2 * size, strict=True))
    exif[ExifTags.IFD.Exif] = {_SUBJECT_AREA: pixels}
    segment = exif.tobytes()
    return b"".join([jpeg[:2], _APP1, (len(segment) + 2).to_bytes(2), segment, jpeg[2:]])


def subject_of(jpeg: bytes) -> tuple[int, ...] | None:
    """In pixels: the x and y of its middle, its width and its height."""
    return Image.open(io.BytesIO(jpeg)).getexif().get_ifd(ExifTags.IFD.Exif).get(_SUBJECT_AREA)


def for_the_model(jpeg: bytes) -> np.ndarray:
    """A keyframe in RGB, or its subject in a cut-out that is at most twice as long as wide."""
    rgb = from_jpeg(jpeg)
    if not (area := subject_of(jpeg)):
        return rgb
    x, y, width, height = area
    rows = _around(y, max(height, width // 2), rgb.shape[0])
    return rgb[rows, _around(x, max(width, height // 2), rgb.shape[1])]


def _around(middle: int, length: int, limit: int) -> slice:
    start = max(min(middle - length // 2, limit - length), 0)
    return slice(start, start + length)
