"""Cut a picture into regions by normalised cuts of its superpixels, and describe each region."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.linalg import eigh
from skimage.segmentation import slic

from shotdex.features.histogram import fit, root_histogram
from shotdex.features.lbp import LBP_BINS, lbp_codes

# Region maps are this many cells each way, whatever the picture's shape, so that they stack.
MAP_SIDE = 96
SUPERPIXELS = 150


def region_map(rgb: np.ndarray, regions: int = 8) -> np.ndarray:
    """(MAP_SIDE, MAP_SIDE) uint8 of region numbers, from 0 and in order of falling area."""
    rows, columns = rgb.shape[:2]
    size = [max(2, round(side * MAP_SIDE / max(rows, columns))) for side in (columns, rows)]
    small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    # SLIC rescales its input to a range of 1, so this is its usual compactness of 10 in Lab.
    compactness = 10 / max(float(np.ptp(lab)), 1.0)
    pieces = slic(lab, SUPERPIXELS, compactness, 5, convert2lab=False, start_label=0)
    numbers = normalised_cut(_affinities(pieces, lab), regions)[pieces]
    by_area = np.argsort(np.argsort(-np.bincount(numbers.ravel()), kind="stable"))
    return stretched(by_area[numbers].astype(np.uint8), (MAP_SIDE, MAP_SIDE))


def normalised_cut(weights: np.ndarray, parts: int) -> np.ndarray:
    """Each node's part: k-means on the lowest solutions of (D - W) v = m D v, rows normalised."""
    if len(weights) <= parts:
        return np.arange(len(weights))
    scale = 1 / np.sqrt(weights.sum(axis=1))
    # The symmetric form differs by a factor on each row, which normalising removes.
    _, vectors = eigh(-scale[:, None] * weights * scale, subset_by_index=(0, parts - 1))
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    cv2.setRNGSeed(1)
    until = (cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS, 30, 1e-4)
    points = np.ascontiguousarray(vectors, np.float32)
    return cv2.kmeans(points, parts, np.empty(0), until, 3, cv2.KMEANS_PP_CENTERS)[1].ravel()


def stretched(numbers: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A region map at the rows and columns of `shape`."""
    return cv2.resize(numbers, shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def region_histograms(rgb: np.ndarray, numbers: np.ndarray, regions: int) -> np.ndarray:
    """(regions, 256) LBP histograms of unit length; zero for a region that the map lacks."""
    picture = fit(rgb)
    codes, inside = lbp_codes(picture), stretched(numbers, picture.shape)[1:-1, 1:-1]
    histograms = np.zeros((regions, LBP_BINS), np.float32)
    for region in np.flatnonzero(np.bincount(inside.ravel())):
        histograms[region] = root_histogram(codes[inside == region], LBP_BINS)
    return histograms


def region_pictures(rgb: np.ndarray, numbers: np.ndarray) -> Iterator[np.ndarray]:
    """Each region's bounding box, with what is not of the region blurred away."""
    picture = cv2.resize(rgb, [max(side, MAP_SIDE) for side in rgb.shape[1::-1]])
    inside = stretched(numbers, picture.shape)
    blurred = cv2.blur(picture, (max(picture.shape) // 8,) * 2)
    for region in range(int(numbers.max()) + 1):
        mask = inside == region
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        yield np.where(mask[..., None], picture, blurred)[top : top + height, left : left + width]


def _affinities(pieces: np.ndarray, lab: np.ndarray) -> np.ndarray:
    """exp(-d² / mean d²) between touching superpixels, d being the distance of mean colours."""
    flat, count = pieces.ravel(), int(pieces.max()) + 1
    sums = np.array([np.bincount(flat, channel) for channel in lab.reshape(-1, 3).T])
    colours = (sums / np.bincount(flat)).T
    touching = np.zeros((count, count), bool)
    touching[pieces[:, 1:], pieces[:, :-1]] = touching[pieces[1:], pieces[:-1]] = True
    np.fill_diagonal(touching, False)
    first, second = np.nonzero(touching | touching.T)
    weights = np.zeros((count, count))
    if len(first):
        squared = np.square(colours[first] - colours[second]).sum(axis=1)
        weights[first, second] = np.exp(-squared / max(squared.mean(), 1e-12)) + 1e-6
    return weights
