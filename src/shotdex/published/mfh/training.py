"""Choose the frames that hash functions are learnt from."""

from collections.abc import Iterator

import numpy as np

from shotdex.errors import UserError
from shotdex.features.hsv import hsv_feature
from shotdex.features.lbp import lbp_feature
from shotdex.media.jpeg import from_jpeg
from shotdex.methods.part import Part

# A frame is blank if this share of its pixels has no darker neighbour.
_BLANK_SHARE = 0.99
_FRAMES_PER_BIT = 2.5
_CROP_SIDES = (0.4, 1.0)


def training_views(
    part: Part, lbp: np.ndarray, hsv: np.ndarray, most: int, bits: int, seed: int
) -> tuple[list[np.ndarray], list[str]]:
    """The LBP and HSV matrices of a seeded sample of keyframes, and warnings.

    There must be more frames than bits, so too small a sample is filled up with crops of itself.
    """
    usable = np.flatnonzero(lbp[:, -1:] ** 2 < _BLANK_SHARE)
    if not len(usable):
        raise UserError("hashing needs pictures to learn from, but has none that is not blank")
    rng = np.random.default_rng(seed)
    chosen = np.sort(rng.permutation(usable)[:most])
    views = [lbp[chosen], hsv[chosen]]
    if len(chosen) > bits:
        return views, []
    lacking = round(_FRAMES_PER_BIT * bits) - len(chosen)
    crops = _crops(part, np.sort(np.resize(chosen, lacking)), rng)
    added = zip(*((lbp_feature(crop), hsv_feature(crop)) for crop in crops), strict=True)
    warning = (
        f"{bits} bits need more than {len(chosen)} training keyframes, "
        f"so the hashes were also learnt from {lacking} crops of them"
    )
    return [np.vstack([view, more]) for view, more in zip(views, added, strict=True)], [warning]


def _crops(part: Part, keyframes: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    for keyframe, count in zip(*np.unique(keyframes, return_counts=True), strict=True):
        picture = from_jpeg(part.jpeg(keyframe))
        whole = np.array(picture.shape[:2])
        for _ in range(count):
            rows, columns = size = np.ceil(whole * rng.uniform(*_CROP_SIDES, 2)).astype(int)
            top, left = rng.integers(whole - size + 1)
            yield picture[top : top + rows, left : left + columns]
