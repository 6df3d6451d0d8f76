"""Find where a reference's picture lies in the query's, and cut both down to what they share.

A placement is a 3 x 3 homography from the reference to the query. On both sides, places count
from the picture's centre, with its long side as 1.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from shotdex.copies.footage import Footage, inside_borders
from shotdex.copies.texture import CELL, texture
from shotdex.copies.views import ORIENTATIONS
from shotdex.copies.voting import Hits
from shotdex.media.frame import shrink

_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
_MIN_SHARED_AREA, _SMALL_SIDE = 0.12, 0.5
_MIN_TRACKS = 12
_NEARLY_TIDY, _INSET_SCALE = 0.14, 0.8


@dataclass(frozen=True)
class Overlap:
    """The rectangle of the reference, from corner `low` to `high`, that the query shows too.

    `share` is its area over that of the smaller of the two pictures.
    """

    placement: np.ndarray
    low: np.ndarray
    high: np.ndarray
    share: float

    def textures(self, footage: Footage, pixels: int, of_query: bool = False) -> np.ndarray:
        return texture(self.cut(footage, pixels, of_query))

    def cut(self, footage: Footage, pixels: int, of_query: bool = False) -> np.ndarray:
        """This rectangle of each picture, with about `pixels` pixels."""
        return self._warped(footage, self._size(pixels), of_query)

    def _warped(self, footage: Footage, size: np.ndarray, of_query: bool) -> np.ndarray:
        warp = (self.placement if of_query else np.eye(3)) @ self._from_pixels(size)
        corners = mapped(warp, (_CORNERS + 0.5) * size).astype(np.float32)
        step = np.sqrt(cv2.contourArea(corners) / size.prod()) * max(footage.size)
        # Shrinking first keeps the warp from aliasing.
        width, height = (max(1, round(side / max(1.0, step / 1.2))) for side in footage.size)
        scales = np.divide((width, height), footage.size) * max(footage.size)
        warp = _scaling(scales, np.array([width - 1, height - 1]) / 2) @ warp
        flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
        small = (shrink(picture, (width, height)) for picture in footage.pictures)
        cut = [cv2.warpPerspective(p, warp, size.tolist(), None, flags, border) for p in small]
        return np.array(cut)

    def corners_in_query(self) -> np.ndarray:
        return mapped(self.placement, self.low + (_CORNERS + 0.5) * (self.high - self.low))

    def as_in_query(self, reference: Footage, sides: np.ndarray) -> np.ndarray:
        """This rectangle of each picture, mirrored and turned as in the query, with these sides."""
        corners = self.corners_in_query()
        back = Overlap(np.linalg.inv(self.placement), corners.min(0), corners.max(0), self.share)
        return back._warped(reference, np.maximum(3, np.round(sides)).astype(int), True)

    def refined(self, references: Footage, queries: Footage, pixels: int) -> np.ndarray:
        """A better placement, from patches tracked between paired frames."""
        size = self._size(pixels)
        axes = (np.arange(4, side - 3, np.sqrt(pixels) / 9) for side in size)
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2).astype(np.float32)
        ours, theirs = self.textures(references, pixels), self.textures(queries, pixels, True)
        tracks = np.concatenate([_tracks(*pair, grid) for pair in zip(ours, theirs, strict=True)])
        if len(tracks) < _MIN_TRACKS:
            return self.placement
        found = _simplest_fit(*np.ascontiguousarray(tracks.swapaxes(0, 1)))
        corners = (_CORNERS + 0.5) * size
        if found is None or abs(mapped(found, corners) - corners).max() > 0.25 * size.max():
            return self.placement
        from_pixels = self._from_pixels(size)
        return self.placement @ from_pixels @ found @ np.linalg.inv(from_pixels)

    def _size(self, pixels: int) -> np.ndarray:
        sides = self.high - self.low
        return CELL * np.maximum(3, np.round(sides * np.sqrt(pixels / sides.prod()) / CELL)).astype(
            int
        )

    def _from_pixels(self, size: np.ndarray) -> np.ndarray:
        step = (self.high - self.low) / size
        return _scaling(step, self.low + step / 2)


def placement_of(hits: Hits) -> np.ndarray:
    """The affine placement that takes the hits' reference boxes nearest to their query boxes."""
    # A box's size is less sure than its centre, so its corners are drawn in.
    ours, theirs = (
        (boxes[:, None, :2] + 0.5 * _CORNERS * boxes[:, None, 2:]).reshape(-1, 2)
        for boxes in (hits.boxes, hits.query_boxes)
    )
    ours, votes = np.column_stack([ours, np.ones(len(ours))]), np.repeat(hits.weights, 4)
    tolerance, weights = 0.15 * np.median(hits.query_boxes[:, 2:]), votes
    for _ in range(5):
        root = np.sqrt(weights)[:, None]
        affine = np.linalg.lstsq(ours * root, theirs * root)[0]
        weights = votes / (1 + ((ours @ affine - theirs) ** 2).sum(axis=1) / tolerance**2) ** 2
    return np.vstack([ORIENTATIONS[hits.orientations[0]].T @ affine.T, [0, 0, 1]])


def overlap_of(placement: np.ndarray, references: Footage, queries: Footage) -> Overlap | None:
    """What paired frames share inside their borders, or None if that is next to nothing."""
    if abs(np.linalg.det(placement)) < 1e-3:
        return None
    back = np.linalg.inv(placement)
    whole_query = mapped(back, _frame_corners(queries)).astype(np.float32)
    ours, theirs = picture_corners(references), mapped(back, picture_corners(queries))
    if (
        ours[2] - ours[0]
    ).max() < _SMALL_SIDE * 0.8:  # what lies around a small figure is no border
        frame = _frame_corners(references)
        ours = np.clip(ours.mean(axis=0) + _SMALL_SIDE * _CORNERS, frame[0], frame[2])
        theirs = whole_query
    inner = np.sort(theirs, axis=0)[1:3]  # the rectangle within a keystoned picture
    low, high = np.maximum(ours[0], inner[0]), np.minimum(ours[2], inner[1])
    if not (high - low > 0.05).all():
        return None
    smaller = min(min(references.size) / max(references.size), cv2.contourArea(whole_query))
    share = float((high - low).prod() / max(smaller, 0.05))
    edge = 0.02 * (high - low)
    return Overlap(placement, low + edge, high - edge, share) if share > _MIN_SHARED_AREA else None


def is_inset(placement: np.ndarray) -> bool:
    """Whether the reference is small enough in the query to move about in it."""
    return bool(abs(np.linalg.det(placement[:2, :2])) < _INSET_SCALE**2)


def tidy_overlap(near: Overlap, references: Footage, queries: Footage) -> Overlap | None:
    """That of a query that is filled by the whole reference or by its centre, if `near` is close.

    Most copies are placed so. Where a camera pans, or little else than one moving thing is to be
    seen, a placement that is a little off makes up for a time that is, and tracking keeps both.
    """
    signs, tidy = np.sign(near.placement.diagonal()[:2]), []
    for corners in (picture_corners, _frame_corners):
        ours, theirs = corners(references), corners(queries)
        scales = (theirs[2] - theirs[0]) / (ours[2] - ours[0])
        for scale in (signs * scales, signs * scales.max()):
            tidy.append(_scaling(scale, theirs.mean(axis=0) - scale * ours.mean(axis=0)))
    shown = near.corners_in_query()
    errors = [abs(replace(near, placement=each).corners_in_query() - shown).max() for each in tidy]
    nearest = tidy[int(np.argmin(errors))]
    if min(errors) > _NEARLY_TIDY * abs(nearest).max():
        return None
    return overlap_of(nearest, references, queries)


def _tracks(reference: np.ndarray, query: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(n, 2, 2): the points of the reference that could be followed, and where they went."""
    ours, theirs = (cv2.convertScaleAbs(t, alpha=45, beta=128) for t in (reference, query))
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.05)
    moved, found, error = cv2.calcOpticalFlowPyrLK(
        ours, theirs, points, points.copy(), None, None, (13, 13), 1, stop, 0, 0.01
    )
    good = (found.ravel() > 0) & (error.ravel() < 25)
    return np.stack([points[good], moved[good]], axis=1)


def _simplest_fit(points: np.ndarray, moved: np.ndarray) -> np.ndarray | None:
    """A homography bends freely where there is little texture, so it must earn its freedom."""
    best, best_support = None, 0.0
    for fit in (cv2.estimateAffinePartial2D, cv2.estimateAffine2D, cv2.findHomography):
        found, _ = fit(points, moved, method=cv2.RANSAC, ransacReprojThreshold=1.0, maxIters=150)
        if found is not None:
            found = np.vstack([found, [0, 0, 1]])[:3]
            support = np.exp(-2 * ((mapped(found, points) - moved) ** 2).sum(axis=1)).sum()
            if support > 1.05 * best_support + 3:
                best, best_support = found, support
    return best


def picture_corners(footage: Footage) -> np.ndarray:
    """Inside its borders, clockwise from the top left."""
    box = footage.place_of(inside_borders(footage.pictures))
    return box[:2] + _CORNERS * box[2:]


def _frame_corners(footage: Footage) -> np.ndarray:
    return _CORNERS * footage.size / max(footage.size)


def _scaling(scales: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return np.array([[scales[0], 0, shift[0]], [0, scales[1], shift[1]], [0, 0, 1]])


def mapped(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points[None].astype(np.float64), homography)[0]
