"""Find pictures within a picture by their edges, which are straight and stay in place."""

import cv2
import numpy as np

from shotdex.copies.footage import Box

_LINES, _INSETS = 8, 4
_SMALLEST_SIDE = 0.2
# A step of this many grey levels counts as a whole edge.
_FULL_EDGE = 12
_MIN_OUTLINE = 0.45
# What a side gets for lying on the picture's own edge, where there is nothing to see.
_FRAME_EDGE = 0.7
# How many pixels a known box may be off, and how far an edge there must stand out.
_SLACK, _MIN_RIDGE = 4, 0.25


def find_insets(pictures: np.ndarray) -> list[Box]:
    """The rectangles with the best outlines throughout (frames, rows, columns) pictures."""
    if min(pictures.shape[1:]) < 32:
        return []
    level_edges, upright_edges = _edges(pictures), _edges(pictures.swapaxes(1, 2))
    rows, columns = _lines(level_edges), _lines(upright_edges)
    top, bottom, left, right = (grid.ravel() for grid in np.meshgrid(rows, rows, columns, columns))
    height, width = pictures.shape[1:]
    tall, wide = bottom - top, right - left
    fits = (tall > _SMALLEST_SIDE * height) & (wide > _SMALLEST_SIDE * width)
    fits &= (tall * wide < 0.9 * height * width) & (tall < 2 * wide) & (wide < 2.6 * tall)
    top, bottom, left, right = top[fits], bottom[fits], left[fits], right[fits]

    sides = np.array(
        [_along(level_edges, row, left, right) for row in (top, bottom)]
        + [_along(upright_edges, column, top, bottom) for column in (left, right)]
    )
    outline = (sides.mean(axis=0) + sides.min(axis=0, initial=1)) / 2
    best = [n for n in np.argsort(-outline)[:_INSETS] if outline[n] > _MIN_OUTLINE]
    return [(int(left[n]), int(top[n]), int(right[n]), int(bottom[n])) for n in best]


def is_outlined(pictures: np.ndarray, box: Box) -> bool:
    """Whether the box is an inset's, or that of the larger picture from which one was cropped."""
    left, top, right, bottom = box
    ridges = []
    for edges, lines, along in (
        (_edges(pictures), (top, bottom), slice(left, right)),
        (_edges(pictures.swapaxes(1, 2)), (left, right), slice(top, bottom)),
    ):
        profile = edges[:, along].mean(axis=1)
        for line in (line for line in lines if _SLACK < line < len(profile) - 1 - _SLACK):
            near = profile[max(1, line - 2 * _SLACK) : line + 2 * _SLACK + 1]
            ridges.append(profile[line - 2 : line + 3].max() - np.quantile(near, 0.3))
    if ridges and np.median(ridges) > _MIN_RIDGE:
        return True
    return any(
        (r - x) * (b - y) / max((right - left) * (bottom - top), 1) > 0.4
        and min(x - left, y - top, right - r, bottom - b) >= -_SLACK
        for x, y, r, b in find_insets(pictures)
    )


def _edges(pictures: np.ndarray) -> np.ndarray:
    """(rows + 1, columns): how surely a lasting edge lies above each pixel, from 0 to 1."""
    tall = pictures.reshape(-1, pictures.shape[2])
    steps = cv2.absdiff(tall, np.roll(tall, 2, axis=0)).reshape(pictures.shape)
    lasting = np.minimum(steps, _FULL_EDGE).mean(axis=0, dtype=np.float32)[2:] / _FULL_EDGE
    edges = np.pad(lasting, ((1, 2), (0, 0)))
    edges[[0, -1]] = _FRAME_EDGE
    return edges


def _lines(edges: np.ndarray) -> np.ndarray:
    """The picture's own two edges, and the rows whose best stretch stands out from those nearby."""
    stretch = cv2.blur(edges[1:-1], (edges.shape[1] // 4, 1))
    strength = (stretch - cv2.blur(stretch, (1, 11))).max(axis=1)
    peaks = np.flatnonzero(strength >= cv2.dilate(strength, np.ones((7, 1))).ravel())
    return np.append(1 + peaks[np.argsort(-strength[peaks])[:_LINES]], [0, len(edges) - 1])


def _along(edges: np.ndarray, line: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    sums = np.pad(edges.cumsum(axis=1), ((0, 0), (1, 0)))
    return (sums[line, end] - sums[line, start]) / (end - start)
