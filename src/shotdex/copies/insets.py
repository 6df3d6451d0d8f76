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


def find_insets(pictures: np.ndarray, least_outline: float = _MIN_OUTLINE) -> list[Box]:
    """The rectangles with the best outlines throughout (frames, rows, columns) pictures."""
    if min(pictures.shape[1:]) < 32:
        return []
    level_edges, upright_edges = _edges(pictures)
    rows, columns = _lines(level_edges), _lines(upright_edges)
    top, bottom, left, right = (grid.ravel() for grid in np.meshgrid(rows, rows, columns, columns))
    height, width = pictures.shape[1:]
    tall, wide = bottom - top, right - left
    fits = (tall > _SMALLEST_SIDE * height) & (wide > _SMALLEST_SIDE * width)
    fits &= (tall * wide < 0.9 * height * width) & (tall < 2 * wide) & (wide < 2.6 * tall)
    top, bottom, left, right = top[fits], bottom[fits], left[fits], right[fits]

    sides = np.vstack(
        [
            _along(level_edges, np.array([top, bottom]), left, right),
            _along(upright_edges, np.array([left, right]), top, bottom),
        ]
    )
    outline = (sides.mean(axis=0) + sides.min(axis=0, initial=1)) / 2
    best = [n for n in np.argsort(-outline)[:_INSETS] if outline[n] > least_outline]
    return [(int(left[n]), int(top[n]), int(right[n]), int(bottom[n])) for n in best]


def is_outlined(pictures: np.ndarray, box: Box) -> bool:
    """Whether the box is an inset's, or that of the larger picture from which one was cropped."""
    left, top, right, bottom = box
    if min(right - left, bottom - top) < _SLACK:
        return False
    ridges = []
    for edges, lines, along in zip(
        _edges(pictures),
        ((top, bottom), (left, right)),
        ((left, right), (top, bottom)),
        strict=True,
    ):
        profile = edges[:, slice(*along)].mean(axis=1)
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


def _edges(pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How surely a lasting edge lies above each pixel, from 0 to 1; and, transposed, left of it."""

    def lasting(after: tuple[slice, ...], before: tuple[slice, ...]) -> np.ndarray:
        total = np.zeros(pictures[0][after].shape, np.float32)
        for picture in pictures:
            steps = cv2.absdiff(picture[after], picture[before])
            cv2.accumulate(cv2.threshold(steps, _FULL_EDGE, 0, cv2.THRESH_TRUNC)[1], total)
        return total / (_FULL_EDGE * len(pictures))

    level, upright = lasting(np.s_[2:, :], np.s_[:-2, :]), lasting(np.s_[:, 2:], np.s_[:, :-2])
    level, upright = (
        cv2.copyMakeBorder(e, 1, 2, 0, 0, cv2.BORDER_CONSTANT)
        for e in (level, cv2.transpose(upright))
    )
    level[[0, -1]] = upright[[0, -1]] = _FRAME_EDGE
    return level, upright


def _lines(edges: np.ndarray) -> np.ndarray:
    """The picture's own two edges, and the rows whose best stretch stands out from those nearby."""
    stretch = cv2.blur(edges[1:-1], (edges.shape[1] // 4, 1))
    strength = (stretch - cv2.blur(stretch, (1, 11))).max(axis=1)
    peaks = np.flatnonzero(strength >= cv2.dilate(strength, np.ones((7, 1))).ravel())
    return np.append(1 + peaks[np.argsort(-strength[peaks])[:_LINES]], [0, len(edges) - 1])


def _along(edges: np.ndarray, line: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    sums = cv2.integral(edges)
    through = sums[line + 1, end] - sums[line + 1, start]
    return (through - sums[line, end] + sums[line, start]) / (end - start)
