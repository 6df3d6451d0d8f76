"""Draw keyframes with each region tinted by the concept that it speaks for most."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from shotdex.features.normalised_cuts import stretched
from shotdex.indexes.arrays import spread_rows
from shotdex.media.jpeg import to_jpeg

CAPTION = (
    "Test keyframes at even steps, not chosen for their score. Of a frame's three best concepts, "
    "each region is tinted by the one whose score there stands highest above its mean in the frame."
)
_COLUMNS, _ROWS, _TILE, _MARGIN = 4, 3, (288, 192), 6
# Three of Okabe and Ito's colours, which people with colour blindness can tell apart.
_TINTS = np.array([(230, 159, 0), (86, 180, 233), (204, 121, 167)])


def shown_frames(scores: np.ndarray) -> np.ndarray:
    return spread_rows(len(scores), _COLUMNS * _ROWS)


def region_sheet(
    pictures: Sequence[np.ndarray],
    maps: Sequence[np.ndarray],
    scores: np.ndarray,
    names: Sequence[str],
) -> bytes:
    """A JPEG. `scores` is (pictures, regions, concepts)."""
    width, height = (side + _MARGIN for side in _TILE)
    rows = -(-len(pictures) // _COLUMNS)
    sheet = Image.new("RGB", (_COLUMNS * width, rows * height), "white")
    for number, frame in enumerate(zip(pictures, maps, scores, strict=True)):
        sheet.paste(_tile(*frame, names), (number % _COLUMNS * width, number // _COLUMNS * height))
    return to_jpeg(np.asarray(sheet))


def _tile(
    rgb: np.ndarray, numbers: np.ndarray, scores: np.ndarray, names: Sequence[str]
) -> Image.Image:
    pixels = np.array(ImageOps.contain(Image.fromarray(rgb), _TILE))
    regions = stretched(np.asarray(numbers), pixels.shape)
    best = np.argsort(-scores.max(axis=0), kind="stable")[: len(_TINTS)]
    best, present = best[scores[:, best].any(axis=0)], scores[: numbers.max() + 1]
    above = (present - present.mean(axis=0))[:, best]
    places = {}
    for order, (concept, tint) in enumerate(zip(best, _TINTS, strict=False)):
        if not (inside := above.argmax(axis=1)[regions] == order).any():
            continue
        pixels[inside] = 0.55 * pixels[inside] + 0.45 * tint
        depth = cv2.distanceTransform(np.pad(inside, 1).astype(np.uint8), cv2.DIST_L2, 3)
        places[names[concept]] = cv2.minMaxLoc(depth)[3]
    pixels[:-1][regions[1:] != regions[:-1]] = pixels[:, :-1][regions[:, 1:] != regions[:, :-1]] = 0

    tile, font = Image.fromarray(pixels), ImageFont.load_default(14)
    pen = ImageDraw.Draw(tile)
    for name, (x, y) in places.items():
        half = font.getlength(name) / 2 + 3
        place = (np.clip(x, half, tile.width - half), np.clip(y, 9, tile.height - 9))
        pen.text(place, name, "white", font, "mm", stroke_width=2, stroke_fill="black")
    return tile
