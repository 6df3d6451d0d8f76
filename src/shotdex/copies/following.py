"""Follow an inset that moves, as a video does in the recording of a screen that scrolls."""

from dataclasses import replace

import cv2
import numpy as np

from shotdex.copies.confirm import Placed, Read, around
from shotdex.copies.footage import Footage
from shotdex.copies.registration import overlap_of
from shotdex.copies.texture import best_fit, texture
from shotdex.media.frame import shrink

# The inset is sought with this many pixels, and this much of it may be off the screen.
_PIXELS, _OFF_SCREEN = 1500, 0.5
_LEAST_FIT, _LEAST_MOVE_PIXELS = 0.3, 1.0


def followed(query: Footage, read: Read, placed: Placed) -> tuple[Footage, Placed] | None:
    """The query shifted so that the inset stays at its centre, or None if it stays in place."""
    overlap, line, _ = placed
    reference = around(query, read, line, 0.2)
    if len(reference) < 3:
        return None
    long_side, corners = max(query.size), overlap.corners_in_query()
    low, high = corners.min(axis=0), corners.max(axis=0)
    scale = min(1.0, np.sqrt(_PIXELS / (high - low).prod()) / long_side)
    size = np.maximum(1, np.round(np.multiply(query.size, scale))).astype(int)
    insets = texture(overlap.as_in_query(reference, (high - low) * long_side * scale))
    screens = texture(
        np.array([shrink(picture, tuple(size.tolist())) for picture in query.pictures])
    )

    # Each sample is sought in the frames about its moment, and so places the one that shows it.
    rows, columns = (round(_OFF_SCREEN * side) for side in insets.shape[1:])
    screens = np.pad(screens, ((0, 0), (rows, rows), (columns, columns)))
    samples = reference.nearest(line.to_reference(query.times))
    found = np.array([best_fit(insets[n], each) for n, each in zip(samples, screens, strict=True)])
    order = np.argsort(-found[:, 2])
    best = np.sort(order[np.unique(samples[order], return_index=True)[1]])
    best = best[found[best, 2] > max(_LEAST_FIT, 0.5 * found[best, 2].max())]
    centres = found[best, :2] - (columns, rows) + np.divide(insets.shape[:0:-1], 2) - size / 2
    centres *= query.size / size
    moves = abs(centres - (low + high) / 2 * long_side).max(axis=1) * scale > _LEAST_MOVE_PIXELS
    if moves.sum() < 2:
        return None

    shifts = np.column_stack([np.interp(query.times, query.times[best], c) for c in centres.T])
    middle = (np.array(query.size) - 1) / 2
    pictures = [
        cv2.getRectSubPix(picture, query.size, (middle + shift).tolist())
        for picture, shift in zip(query.pictures, shifts, strict=True)
    ]
    steady = replace(query, pictures=np.array(pictures))
    centring = np.vstack([np.column_stack([np.eye(2), -(low + high) / 2]), [0, 0, 1]])
    pairs = reference[samples[best]].spread(8), steady[best].spread(8)
    centred = overlap_of(centring @ overlap.placement, *pairs)
    return (steady, placed._replace(overlap=centred)) if centred else None
