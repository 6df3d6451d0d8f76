"""Compare aligned pictures by their texture, whatever their brightness, contrast and gamma."""

from typing import NamedTuple

import cv2
import numpy as np

from shotdex.copies.footage import stacked

CELL = 6
"""Pictures are compared in square cells of this many pixels, so their sides are multiples of it."""

_GUTTER = 6
# Detail fainter than this, in grey levels or as a share of the picture's, is mostly coding noise.
_NOISE_LEVEL, _NOISE_SHARE = 0.8, 0.4
# Logos, captions and insets may hide this much of a copy.
_HIDDEN_SHARE = 0.35
_MAX_SHAKE = 3
# A change between samples of less than this is coding noise; a cut gives about 1.2.
_MOTION_FLOOR, _STIR_FLOOR = 0.06, 0.4
_BLANK_ENERGY, _DRAWN_ENERGY = 0.04, 0.4


class Agreement(NamedTuple):
    """How pairs of pictures agree, one value a pair.

    whole    correlation of the textures
    visible  the same, without the cells that something seems to hide throughout
    crosswise  the same, of the slopes across or of those down, whichever agree less
    area     the share of the picture that has texture and agrees
    plain    the share that has texture on neither side
    blank    whether the reference has no texture to compare
    query_blank  the same, of the query
    change   how much the reference has changed since a recent pair
    motion   correlation of the two changes, where the reference has one
    stir     how much the query has changed, counting only what is too strong to be noise
    """

    whole: np.ndarray
    visible: np.ndarray
    crosswise: np.ndarray
    area: np.ndarray
    plain: np.ndarray
    blank: np.ndarray
    query_blank: np.ndarray
    change: np.ndarray
    motion: np.ndarray
    stir: np.ndarray


def texture(pictures: np.ndarray) -> np.ndarray:
    """Band-passed (frames, rows, columns) pictures, scaled to an even local contrast."""
    shape = (len(pictures), -1, pictures.shape[2])
    image = cv2.GaussianBlur(stacked(pictures, _GUTTER), (5, 5), 0.8)
    band = image - cv2.GaussianBlur(image, (11, 11), 2.6)
    local = abs(cv2.blur(band * band, (9, 9))).reshape(shape)[:, _GUTTER:-_GUTTER]
    # A mean of roots, so that a caption's hard edges do not set the standard for a soft picture.
    usual = (local[:, ::3, ::3] ** 0.25).mean(axis=(1, 2), keepdims=True) ** 2
    floor = _NOISE_LEVEL**2 + (_NOISE_SHARE * usual) ** 2
    return band.reshape(shape)[:, _GUTTER:-_GUTTER] / np.sqrt(local + floor)


def similarities(references: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The correlation of every reference texture (rows) with every query texture (columns)."""

    def unit(textures: np.ndarray) -> np.ndarray:
        rows = textures.reshape(len(textures), -1)
        return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 0.005 * rows.shape[1])[:, None]

    return unit(references) @ unit(queries).T


def steadied(references: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Move each query texture onto its reference, as a hand-held camera's shake demands."""
    shifted = queries.copy()
    inner = slice(_MAX_SHAKE, -_MAX_SHAKE)
    for reference, query, result in zip(references, queries, shifted, strict=True):
        fit = cv2.matchTemplate(query, reference[inner, inner], cv2.TM_CCORR)
        x, y = cv2.minMaxLoc(fit)[3]
        if 0 < x < 2 * _MAX_SHAKE and 0 < y < 2 * _MAX_SHAKE:
            shift = (_peak(fit[y], x) - _MAX_SHAKE, _peak(fit[:, x], y) - _MAX_SHAKE)
            centre = np.add(shift, (np.array(query.shape[::-1]) - 1) / 2)
            result[:] = cv2.getRectSubPix(query, query.shape[::-1], centre.tolist())
    return _nudged(references, shifted)


def best_fit(part: np.ndarray, whole: np.ndarray) -> tuple[float, float, float]:
    """Where the corner of one texture lies in a larger one, and about how well they correlate."""
    fit = cv2.matchTemplate(whole, part, cv2.TM_CCORR)
    _, top, _, (x, y) = cv2.minMaxLoc(fit[1:-1, 1:-1])
    x, y = x + 1, y + 1
    under = whole[y : y + part.shape[0], x : x + part.shape[1]]
    alike = top / (cv2.norm(part) * cv2.norm(under) + 0.005 * part.size)
    return _peak(fit[y], x), _peak(fit[:, x], y), alike


def _nudged(references: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """One Gauss-Newton step of shift, turn and zoom, for what is left below a pixel."""
    down, across = np.gradient(queries, axis=(1, 2))
    y, x = (np.linspace(-n, n, n, dtype=np.float32) / 100 for n in queries.shape[1:])
    y = y[:, None]
    moves = [across, down, across * y - down * x, across * x + down * y]
    basis = np.stack([queries, *moves], axis=1).reshape(len(queries), 5, -1)
    normal = basis @ basis.swapaxes(1, 2) + np.eye(5, dtype=np.float32)
    steps = np.linalg.solve(normal, basis @ references.reshape(len(queries), -1, 1))
    steps = np.clip(steps[:, 1:] / np.maximum(steps[:, :1], 0.5), -1, 1)
    return queries + (steps * basis[:, 1:]).sum(axis=1).reshape(queries.shape)


def drawn_over(references: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Where the query has a texture that stays and that the reference lacks, as a caption is."""
    lasting = cv2.blur(queries.mean(axis=0) ** 2, (5, 5))
    shared = cv2.blur((references * queries).mean(axis=0), (5, 5))
    drawn = (lasting > _DRAWN_ENERGY) & (shared < 0.25 * lasting)
    return cv2.dilate(drawn.astype(np.uint8), np.ones((5, 5))) > 0


def agreement(references: np.ndarray, queries: np.ndarray, lag: int = 2) -> Agreement:
    """Compare textures pair by pair; `lag` is how many pairs back a change is measured from."""
    shared, ours, theirs = _cell_products(references, queries)
    visible = _visible_cells(shared, ours, theirs)
    by_cell = shared / np.sqrt((ours + 0.05) * (theirs + 0.05))
    agreeing = np.clip(by_cell / 0.3 - 1, 0, 1)

    pairs = np.arange(len(references))
    earlier = np.where(pairs >= lag, pairs - lag, np.minimum(pairs + 1, pairs[-1]))
    changes = _cell_products(references - references[earlier], queries - queries[earlier])
    moving = np.clip(changes[1] / _noise(changes[1], _MOTION_FLOOR) - 1, 0, 3) / 3
    # Behind a caption a cell never agrees, while one that something else passes through does.
    moving *= np.where(np.quantile(by_cell, 0.85, axis=0) > 0.6, 1, 0.15).astype(np.float32)
    both, our_change, their_change = (moving * product for product in changes)
    slopes = ([np.gradient(side, axis=axis) for side in (references, queries)] for axis in (1, 2))
    return Agreement(
        whole=_correlation(shared, ours, theirs),
        visible=_correlation(shared * visible, ours * visible, theirs * visible),
        crosswise=np.min(
            [_correlation(*(p * visible for p in _cell_products(*pair))) for pair in slopes], axis=0
        ),
        area=agreeing.mean(axis=1),
        plain=((ours < _BLANK_ENERGY) & (theirs < 3 * _BLANK_ENERGY)).mean(axis=1),
        blank=ours.mean(axis=1) < _BLANK_ENERGY,
        query_blank=theirs.mean(axis=1) < _BLANK_ENERGY,
        change=our_change.mean(axis=1),
        motion=_correlation(both, our_change, their_change, floor=1e-5),
        stir=np.maximum(changes[2] - _noise(changes[2], _STIR_FLOOR), 0).mean(axis=1),
    )


def _noise(changes: np.ndarray, least: float) -> np.ndarray:
    """For each pair, the change that is no more than noise: grain is spread over all cells."""
    return np.clip(3 * np.median(changes, axis=1, keepdims=True), least, 2.5 * least)


def _peak(values: np.ndarray, at: int) -> float:
    before, top, after = values[at - 1 : at + 2].tolist()
    return at + (after - before) / max(4 * top - 2 * before - 2 * after, abs(after - before), 1e-6)


def _cell_products(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, ...]:
    """The means of a·b, a·a and b·b in each cell, as (frames, cells)."""
    frames, rows, columns = a.shape
    size = (columns // CELL, frames * rows // CELL)
    return tuple(
        cv2.resize(p.reshape(-1, columns), size, interpolation=cv2.INTER_AREA).reshape(frames, -1)
        for p in (a * b, a * a, b * b)
    )


def _correlation(
    shared: np.ndarray, ours: np.ndarray, theirs: np.ndarray, floor: float = 0.005
) -> np.ndarray:
    energies = (ours.mean(axis=1) + floor) * (theirs.mean(axis=1) + floor)
    return shared.mean(axis=1) / np.sqrt(energies)


def _visible_cells(shared: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Leave out the cells that disagree most, judged over the pairs that agree at all."""
    weights = np.maximum(_correlation(shared, ours, theirs), 0.01) ** 2
    energy = weights @ (ours + theirs) / 2 + 1e-9
    order = np.argsort(
        weights @ shared / (energy + 0.02 * weights.sum()) - 0.1 * energy / energy.max()
    )
    visible = np.ones(len(energy), np.float32)
    visible[order[np.cumsum(energy[order]) < _HIDDEN_SHARE * energy.sum()]] = 0
    return visible
