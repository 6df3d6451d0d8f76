"""The subject of a keyframe: a small part of the picture in which something happens.

A model that is shown the whole frame overlooks it. Its place is kept in the JPEG's Exif field
`SubjectArea`, and so goes wherever the picture goes, as into merged batches.
"""

import io
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from shotdex.media.jpeg import from_jpeg

_APP1, _SUBJECT_AREA = b"\xff\xe1", 0x9214


class Area(NamedTuple):
    """In shares of the picture's width and height; `x` and `y` are its middle."""

    x: float
    y: float
    width: float
    height: float

    @property
    def size(self) -> float:
        return self.width * self.height

    def overlaps(self, other: "Area") -> bool:
        return (
            2 * abs(self.x - other.x) < self.width + other.width
            and 2 * abs(self.y - other.y) < self.height + other.height
        )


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
