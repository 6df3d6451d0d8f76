"""Describe rectangles of a picture so that edited copies of them get nearly the same numbers.

A descriptor holds four sums of gradients (across, down, and the two of the doubled angle, which
see lines) in each cell of a 4 x 4 grid. Regions are large, so blur and compression leave them be.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from shotdex.copies.footage import Box, Footage, stacked
from shotdex.media.frame import shrink

DIMENSIONS = 64

_CELL = 5
_SIDE = 4 * _CELL
_GRID = (np.arange(4, dtype=np.float32) - 1.5) * _CELL
_GUTTER = 6
# A blob this near to the edge has too much of its region outside the picture.
_MARGIN = 7
_BLOB_SIGMA = 1.5
_MIN_BLOB_STRENGTH = 0.5
_MIN_DESCRIPTOR_LENGTH = 2.0


class Regions(NamedTuple):
    """One region a row; `boxes` are as `Footage.place_of` gives them."""

    times: np.ndarray
    boxes: np.ndarray
    descriptors: np.ndarray

    def take(self, rows: np.ndarray) -> "Regions":
        return Regions(*(column[rows] for column in self))


def joined(parts: Sequence[Regions]) -> Regions:
    none = Regions(*(np.zeros(shape, np.float32) for shape in (0, (0, 4), (0, DIMENSIONS))))
    return Regions(*(np.concatenate(column) for column in zip(none, *parts, strict=True)))


def describe_boxes(footage: Footage, boxes: Sequence[tuple[int, Box]]) -> Regions:
    """Describe the given box of each given frame, unless it is blank."""
    if not boxes:
        return joined([])
    patches = [
        shrink(footage.pictures[frame, top:bottom, left:right], (2 * _SIDE, 2 * _SIDE))
        for frame, (left, top, right, bottom) in boxes
    ]
    image = stacked(np.array([shrink(patch, (_SIDE, _SIDE)) for patch in patches]), _GUTTER)
    middle = np.full(len(boxes), (_SIDE - 1) / 2)
    descriptors = _describe(image, _SIDE, np.arange(len(boxes)), middle, middle)
    frames, corners = map(np.array, zip(*boxes, strict=True))
    return _regions(footage, frames, corners, descriptors)


def describe_blobs(footage: Footage, long_side: float, per_frame: int) -> Regions:
    """Describe the surroundings of the strongest blobs in pictures shrunk to `long_side`."""
    width, height = (round(side * long_side / max(footage.size)) for side in footage.size)
    if min(width, height) <= 2 * _MARGIN or not len(footage):
        return joined([])
    # Enlarging twice over and halving would blur; shrinking that way is free of aliasing.
    doubled = (shrink(picture, (2 * width, 2 * height)) for picture in footage.pictures)
    image = stacked(np.array([shrink(picture, (width, height)) for picture in doubled]), _GUTTER)
    frames, x, y = _blobs(image, height, per_frame)
    if not len(frames):
        return joined([])
    descriptors = _describe(image, height, frames, x, y)
    corners = np.column_stack([x, y, x, y]) + 0.5 + np.array([-1, -1, 1, 1]) * _SIDE / 2
    corners *= np.tile(np.divide(footage.size, (width, height)), 2)
    return _regions(footage, frames, corners, descriptors)


def reoriented(regions: Regions, orientation: np.ndarray) -> Regions:
    """The regions of pictures mirrored or turned by a 2 x 2 matrix of 0, 1 and -1."""
    cells = regions.descriptors.reshape(-1, 4, 4, 4)
    if orientation[0, 0] == 0:
        cells = cells.swapaxes(1, 2)[..., [1, 0, 2, 3]] * np.array([1, 1, -1, 1], np.float32)
    across, down = orientation.sum(axis=1)
    cells = cells[:, ::down, ::across] * np.array([across, down, 1, across * down], np.float32)
    centres, sides = regions.boxes[:, :2], regions.boxes[:, 2:]
    boxes = np.hstack([centres @ orientation.T, sides @ abs(orientation.T)])
    return Regions(regions.times, boxes, cells.reshape(-1, DIMENSIONS))


def _blobs(image: np.ndarray, height: int, per_frame: int) -> tuple[np.ndarray, ...]:
    """Peaks of the Hessian's determinant, which straight edges and borders do not raise."""
    smooth = cv2.GaussianBlur(image, (9, 9), _BLOB_SIGMA)
    xx, yy, xy = (cv2.Sobel(smooth, -1, dx, dy) for dx, dy in ((2, 0), (0, 2), (1, 1)))
    strength = xx * yy - xy * xy
    peaks = strength >= cv2.max(cv2.dilate(strength, np.ones((3, 3))), _MIN_BLOB_STRENGTH)
    inset = _GUTTER + _MARGIN
    peaks = peaks.reshape(-1, height + 2 * _GUTTER, image.shape[1])
    frames, y, x = np.nonzero(peaks[:, inset:-inset, _MARGIN:-_MARGIN])
    x, y = x + _MARGIN, y + _MARGIN
    rows = frames * (height + 2 * _GUTTER) + _GUTTER + y

    order = np.lexsort((-strength[rows, x], frames))
    keep = order[np.arange(len(order)) - np.searchsorted(frames, frames) < per_frame]
    frames, x, y, rows = frames[keep], x[keep], y[keep], rows[keep]

    def vertex(dy: int, dx: int) -> np.ndarray:
        before, after = strength[rows - dy, x - dx], strength[rows + dy, x + dx]
        return (after - before) / (4 * strength[rows, x] - 2 * before - 2 * after + 1e-3)

    return frames, x + vertex(0, 1), y + vertex(1, 0)


def _describe(
    image: np.ndarray, height: int, frames: np.ndarray, x: np.ndarray, y: np.ndarray
) -> np.ndarray:
    across, down = (cv2.Sobel(image, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    # The root of the magnitude keeps a caption's hard edges from drowning the picture.
    magnitude = cv2.magnitude(across, down) + 0.3
    cosine, sine, weight = across / magnitude, down / magnitude, cv2.sqrt(magnitude)
    across, down = weight * cosine, weight * sine
    sums = cv2.merge([across, down, across * cosine - down * sine, 2 * across * sine])
    pooled = cv2.GaussianBlur(sums, (9, 9), 0.4 * _CELL).reshape(-1, 4)

    width = image.shape[1]
    columns = np.clip(x[:, None, None] + _GRID, 0, width - 1.001).astype(np.float32)
    rows = np.clip(y[:, None, None] + _GRID[:, None], 0, height - 1).astype(np.float32)
    first_rows = frames[:, None, None] * (height + 2 * _GUTTER) + _GUTTER
    corner = (first_rows + rows.astype(int)) * width + columns.astype(int)
    right, below = (columns % 1)[..., None], (rows % 1)[..., None]
    upper, lower = (
        pooled.take(at, axis=0) * (1 - right) + pooled.take(at + 1, axis=0) * right
        for at in (corner, corner + width)
    )
    return (upper * (1 - below) + lower * below).reshape(-1, DIMENSIONS)


def _regions(
    footage: Footage, frames: np.ndarray, corners: np.ndarray, descriptors: np.ndarray
) -> Regions:
    boxes = footage.place_of(corners)
    textured = np.linalg.norm(descriptors, axis=1) > _MIN_DESCRIPTOR_LENGTH
    # Most scenes lean one way all over (light above, upright lines); that tells little.
    cells = descriptors.reshape(-1, 16, 4)
    descriptors = (cells - 0.5 * cells.mean(axis=1, keepdims=True)).reshape(-1, DIMENSIONS)
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True) + 1e-6
    return Regions(footage.times[frames], boxes.astype(np.float32), descriptors).take(textured)
