"""Measure how a model's cosines are spread, so that no threshold is tied to one model.

The measures come from the packaged photos and clips, with model-labelled captions.
"""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from shotdex.store.cache import cached_arrays

if TYPE_CHECKING:
    from shotdex.models.image_text import Encoder
    from shotdex.models.sentences import SentenceEncoder

_CAPTIONS = Path(__file__).with_name("reference_captions.tsv")
_LONG_SIDE = 400


@dataclass(frozen=True)
class Calibration:
    """Vectors of the reference pictures, of their (pictures, n) captions and of generic sentences.

    `copies` are the pictures at half the size, and `views` another part of each.
    """

    pictures: np.ndarray
    copies: np.ndarray
    views: np.ndarray
    captions: np.ndarray
    generic: np.ndarray

    @cached_property
    def unrelated(self) -> float:
        """The mean cosine of a sentence with a picture that it does not describe."""
        return float((self.pictures @ self.generic.T).mean())

    @cached_property
    def spread(self) -> float:
        """The standard deviation of those cosines."""
        return float((self.pictures @ self.generic.T).std())

    @cached_property
    def matching(self) -> float:
        """The mean cosine of a picture with its own captions."""
        return float(np.einsum("pd,pcd->pc", self.pictures, self.captions).mean())

    @cached_property
    def same(self) -> float:
        """The cosine of two pictures above which they are one."""
        return float(np.median((self.pictures * self.copies).sum(axis=1)))

    @cached_property
    def different(self) -> float:
        """And below which they are not even views of one scene."""
        return float(np.quantile((self.pictures * self.views).sum(axis=1), 0.1))


def calibrate(encoder: "Encoder") -> Calibration:
    """It takes some seconds, once for each model on a machine."""
    rows = _references()

    def embed() -> dict[str, np.ndarray]:
        shown = [_reference_picture(name, float(time)) for name, time, *_ in rows]
        return {
            "pictures": encoder.pictures(shown),
            "copies": encoder.pictures(rgb[::2, ::2] for rgb in shown),
            "views": encoder.pictures(rgb[len(rgb) // 3 :, rgb.shape[1] // 3 :] for rgb in shown),
            "captions": np.array([encoder.texts(captions) for _, _, *captions in rows]),
        }

    stored = cached_arrays(encoder.text_folder, [encoder.folder.name, rows], embed)
    return Calibration(**stored, generic=encoder.generic_queries())


def calibrate_sentences(encoder: "SentenceEncoder") -> tuple[float, float]:
    """The mean cosines of unrelated sentences, and of two that describe one picture."""
    pairs = [row[2:4] for row in _references()]

    def embed() -> dict[str, np.ndarray]:
        first, second = (np.array(list(map(encoder.query, s))) for s in zip(*pairs, strict=True))
        return {"cosines": first @ second.T}

    cosines = cached_arrays(encoder.folder, pairs, embed)["cosines"]
    is_pair = np.eye(len(pairs), dtype=bool)
    return float(cosines[~is_pair].mean()), float(cosines[is_pair].mean())


def _references() -> list[list[str]]:
    """Each picture's file and time, two sentences about it, and some shorter captions."""
    with _CAPTIONS.open(newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


def _reference_picture(name: str, time: float) -> np.ndarray:
    from shotdex.media.decode import frames_to_show
    from shotdex.media.packaged import packaged_clips, packaged_photos
    from shotdex.media.probe import probe

    [path] = (path for path in packaged_clips() + packaged_photos() if path.name == name)
    return next(frames_to_show(path, probe(path), time, 1)).rgb(_LONG_SIDE)
