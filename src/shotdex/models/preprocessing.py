"""Bring pictures and tokens into the shape that a model was trained on."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class PictureShape:
    """A model's input size, and whether pictures are cropped to it or squeezed."""

    width: int
    height: int
    crop: bool

    def fit(self, rgb: np.ndarray) -> np.ndarray:
        """Resize (rows, columns, 3) uint8 to (height, width, 3)."""
        from PIL import Image, ImageOps

        image, size = Image.fromarray(rgb), (self.width, self.height)
        return np.asarray(ImageOps.fit(image, size) if self.crop else image.resize(size))


@dataclass(frozen=True)
class Padding:
    """A model's number of tokens, and the one that fills what a text leaves."""

    length: int
    token: int

    def fit(self, ids: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """The padded ids and their mask, each (1, length)."""
        padded = np.array([ids + [self.token] * (self.length - len(ids))])
        return padded, (np.arange(self.length) < len(ids))[None].astype(np.int64)
