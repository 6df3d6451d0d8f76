"""Measures of change around each tick of the clock, over spans from 40 ms to 2.5 s."""

from collections.abc import Callable, Iterator
from functools import cache

import cv2
import numpy as np

from shotdex.shots.motion import FLAT, detail, mismatch, texture
from shotdex.shots.sketch import halve, planes

RATE = 25  # ticks a second
REACH = 32  # a tick's cues depend on this many ticks either side
SPANS = (1, 2, 4, 8, 16, 32, 64)
BLEND_REACHES = (2, 4, 8, 16, 32)


def cues(sketches: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """One row of cues a tick, where tick `i` shows `sketches[shown[i]]`.

    The first and last `REACH` ticks are context and get no row.
    """
    window = _Window(sketches, shown)
    columns = [*window.levels(), *window.changes(), *window.blends(), *window.steps()]
    return np.column_stack(columns).astype(np.float32)


def _rows(stack: np.ndarray) -> np.ndarray:
    return stack.reshape(len(stack), -1)


def _mean(rows: np.ndarray) -> np.ndarray:
    return cv2.reduce(rows, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0] / rows.shape[1]


def _gram(stack: np.ndarray, centred: bool = False) -> np.ndarray:
    """Mean products of every pair of frames: all distances and correlations follow from it."""
    rows = _rows(stack).astype(np.float32)
    if centred:
        rows -= rows.mean(axis=1, keepdims=True)
    return rows @ rows.T / np.float32(rows.shape[1])


def _histograms(bins: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Square roots of smoothed histograms of each row of `bins`."""
    count, size = len(bins), len(spread)
    tally = np.bincount((bins + size * np.arange(count)[:, None]).ravel(), minlength=count * size)
    return 16 * np.sqrt(
        tally.reshape(count, size).astype(np.float32) @ spread * size / bins.shape[1]
    )


@cache
def _spread(*sizes: int) -> np.ndarray:
    """A matrix that shares each bin of a joint histogram with its neighbours."""
    joint = np.ones((1, 1))
    for size in sizes:
        near = np.exp(-(np.subtract.outer(np.arange(size), np.arange(size)) ** 2))
        joint = np.kron(joint, near / near.sum(axis=1, keepdims=True))
    return np.where(joint > 1e-4, joint, 0).astype(np.float32)


_CHROMA_BINS = np.digitize(np.arange(256) - 128, [-28, -14, -6, 0, 6, 14, 28]).astype(np.uint8)


class _Window:
    """Descriptions of each distinct frame, and the cues that compare them."""

    def __init__(self, sketches: np.ndarray, shown: np.ndarray) -> None:
        self.shown = shown
        fine, u, v = (np.ascontiguousarray(plane) for plane in planes(sketches))
        medium = halve(fine)
        coarse = halve(medium)
        bands = [detail(level) for level in (fine, medium, coarse)]
        self.luma = _rows(medium)
        self.textures = [texture(band) for band in bands]
        self.cells = np.stack([coarse, halve(u), halve(v)], axis=1)
        self.edges = halve(halve(halve(cv2.convertScaleAbs(_rows(bands[0])).reshape(fine.shape))))
        colours = (medium >> 6 << 6) | (_CHROMA_BINS.take(u) << 3) | _CHROMA_BINS.take(v)
        self.grams = {
            "fine": _gram(bands[0]),
            "medium": _gram(bands[1]),
            "luma": _gram(coarse, centred=True),
            "layout": _gram(halve(halve(coarse)), centred=True),
            "chroma": _gram(self.cells[:, 1:].astype(np.float32) - 128),
            "texture": _gram(self.textures[1].astype(np.float32) - FLAT),
            "edges": _gram(np.log(self.edges + np.float32(2)) * 16, centred=True),
            "tones": _gram(_histograms(self.luma >> 3, _spread(32))),
            "colours": _gram(_histograms(_rows(colours), _spread(4, 8, 8))),
        }

    def at(self, offset: int) -> np.ndarray:
        """Which frame is shown `offset` ticks after each tick that gets a row."""
        return self.shown[REACH + offset : len(self.shown) - REACH + offset]

    def levels(self) -> Iterator[np.ndarray]:
        """Brightness and contrast. Contrast sags in a dissolve, however the pictures move."""
        ranked = np.sort(_rows(self.cells[:, 0]), axis=1)[:, [2, 32, 64, 96, 125]]
        yield np.log(ranked[self.at(0)] + 8.0)
        yield np.log1p(ranked[:, -1] - ranked[:, 0], dtype=np.float32)[self.at(0)]
        blocks = np.log(_rows(self.edges) + np.float32(1))
        yield (blocks < 1).mean(axis=1)[self.at(0)]
        energies = [self.grams[name].diagonal() for name in ("fine", "medium", "luma", "chroma")]
        level = np.column_stack(
            [
                np.log(np.stack(energies, axis=1) + 1) / 2,
                blocks.mean(axis=1),
                np.log(_mean(self.luma) + 8),
            ]
        )
        now = level[self.at(0)]
        yield now
        yield np.arcsinh(30 * (now - level[self.at(-1)]))
        for reach in BLEND_REACHES:
            before, after = self.at(-reach), self.at(reach)
            yield np.arcsinh(10 * (now - (level[before] + level[after]) / 2))
            yield np.arcsinh(10 * (now - np.minimum(level[before], level[after])))[:, [0, 4]]
            sag = blocks[self.at(0)] - (blocks[before] + blocks[after]) / 2
            yield np.arcsinh(10 * np.sort(sag, axis=1)[:, [8, 24]])

    def changes(self) -> Iterator[np.ndarray]:
        """How unlike the frames at the two ends of each span are."""
        for span in SPANS:
            a, b = self.at(-((span + 1) // 2)), self.at(span // 2)
            for name, gram in self.grams.items():
                first, second, shared = gram[a, a], gram[b, b], gram[a, b]
                if name in ("luma", "chroma", "tones", "colours"):
                    yield np.log(np.maximum(first + second - 2 * shared, 0) + 0.2)
                if name in ("fine", "luma", "texture", "edges"):
                    yield np.sqrt(
                        np.maximum(1 - (shared + 1) / np.sqrt((first + 1) * (second + 1)), 0) + 1e-3
                    )
            if span in (4, 16):
                yield self._mismatch(1, a, b)
            if span in (8, 32):
                yield self._mismatch(2, a, b)

    def blends(self) -> Iterator[np.ndarray]:
        """Whether a frame is a mix of an earlier and a later one, or a patchwork of the two."""
        for reach in BLEND_REACHES:
            a, x, b = self.at(-reach), self.at(0), self.at(reach)
            for name in ("fine", "luma", "layout", "chroma"):
                gram = self.grams[name]
                length = np.maximum(gram[a, a] + gram[b, b] - 2 * gram[a, b], 0) + 0.5
                along = gram[x, b] - gram[x, a] - gram[a, b] + gram[a, a]
                share = np.clip((along + 0.25) / length, 0, 1)
                away = (
                    gram[x, x] + gram[a, a] - 2 * gram[a, x] - 2 * share * along + share**2 * length
                )
                yield np.log((np.maximum(away, 0) + 0.5) / length + 0.003)
                if name == "luma":
                    yield share
                    yield np.abs(share - 0.5)
            yield _once_each(self._between, a, x, b)

    def steps(self) -> Iterator[np.ndarray]:
        """The change from one tick to the next, against that of the ticks around it."""
        a, b = np.append(self.shown[0], self.shown[:-1]), self.shown
        inner = slice(REACH, -REACH)
        matches = [self._mismatch(level, a, b) for level in range(3)]
        yield from (match[inner] for match in matches)
        change = _once_each(self._cell_change, a, b)
        amount = _mean(change)
        sizes = np.column_stack([matches[1][:, 0], matches[2][:, 0], np.log1p(amount) / 4])
        for reach in (2, 5, 13):
            for side in (slice(0, reach), slice(reach + 1, None)):
                kernel = np.zeros((2 * reach + 1, 1), np.uint8)
                kernel[side] = 1
                yield (sizes - cv2.dilate(sizes, kernel))[inner]
        ranked = np.sort(change[inner].astype(np.float32), axis=1)
        yield np.log1p(ranked[:, [16, 48, 80, 112, 126]])
        # In a wipe each cell changes once, abruptly, and at its own moment.
        for length in (9, 21, 45):
            peak = cv2.dilate(change, np.ones((length, 1), np.uint8))[inner]
            total = np.convolve(amount, np.ones(length), "same")[inner]
            yield np.log((_mean(peak) + 1) / (total + 1))
            yield np.log1p(np.sort(peak.astype(np.float32), axis=1)[:, [16, 64]])
        for lag in (1, 3):
            overlap = _mean(cv2.min(change[inner], change[REACH - lag : -REACH - lag]))
            yield overlap / (amount[inner] + 0.5)

    def _mismatch(self, level: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        textures = self.textures[level]
        return _once_each(lambda i, j: mismatch(textures[i], textures[j]), a, b)

    def _cell_change(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        rows = _rows(self.cells)
        return cv2.absdiff(rows[a], rows[b]).reshape(len(a), 3, -1).max(axis=1)

    def _between(self, a: np.ndarray, x: np.ndarray, b: np.ndarray) -> np.ndarray:
        first, middle, last = self.luma[a], self.luma[x], self.luma[b]
        came, went = cv2.absdiff(first, middle), cv2.absdiff(middle, last)
        direct = _mean(cv2.absdiff(first, last)) + 0.5
        detour = (_mean(came) + _mean(went) + 0.5) / direct - 1
        return np.column_stack(
            [np.log(detour + 0.02), np.log(_mean(cv2.min(came, went)) / direct + 0.02)]
        )


def _once_each(measure: Callable[..., np.ndarray], *frames: np.ndarray) -> np.ndarray:
    """Apply `measure` to tuples of frames, skipping the repeats that a low frame rate brings."""
    fresh = np.append(True, np.diff(frames, axis=1).any(axis=0))
    return measure(*(index[fresh] for index in frames))[np.cumsum(fresh) - 1]
