"""Draw keyframes with each region tinted by its likeliest concept."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from shotdex.features.regions import stretched
from shotdex.media.jpeg import to_jpeg
from shotdex.tags.footage import spread_rows

CAPTION = (
    "Test keyframes at even steps, not chosen for their score. Each region is tinted by the "
    "concept that scores highest in it; a region that drew no label is left as it is."
)
_COLUMNS, _ROWS, _TILE, _MARGIN = 4, 3, (288, 192), 6
# Okabe and Ito's colours, which people with colour blindness can tell apart.
_TINTS = np.frombuffer(bytes.fromhex("e69f0056b4e9009e73f0e4420072b2d55e00cc79a7ffffff"), "3u1")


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
    concepts = np.where(scores.max(axis=1) > 0, scores.argmax(axis=1), -1)[regions]
    places = {}
    for order, concept in enumerate(np.unique(concepts[concepts >= 0]).tolist()):
        inside = concepts == concept
        pixels[inside] = 0.55 * pixels[inside] + 0.45 * _TINTS[order % len(_TINTS)]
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
