"""Find the line, an offset and a speed, along which a reference and a query are most alike."""

from typing import NamedTuple

import numpy as np

from shotdex.copies.footage import Footage

_SPEEDS = np.exp(np.arange(-24, 25) * np.log(2) / 24)
_STEP_SECONDS = 1 / 15
_CHANGE_WEIGHT = 0.3
_LAGS, _LEAST_DROP = np.linspace(-0.4, 0.4, 201), 0.0005
# Unless some change is this alike on both sides, there is nothing to tell a speed by.
_LEAST_CHANGE = 0.3
# Another speed must explain this share of what normal speed leaves unexplained, and a far-off one
# more still: in a quiet scene, all lines fit about as well.
_SPEED_MARGIN, _SPEED_MARGIN_PER_LOG = 0.04, 0.4


class Line(NamedTuple):
    """The query's moment `query_time` shows the reference's `time`, and runs on at `speed`."""

    query_time: float
    time: float
    speed: float = 1.0

    def to_reference(self, query_times: np.ndarray) -> np.ndarray:
        return self.time + (query_times - self.query_time) * self.speed

    def to_query(self, times: np.ndarray) -> np.ndarray:
        return self.query_time + (times - self.time) / self.speed


def best_line(
    similarity: np.ndarray, changes: np.ndarray, reference: Footage, query: Footage, guess: Line
) -> Line:
    """Try normal speed at every offset, and other speeds near the best offset and near `guess`.

    `similarity` has a row for each frame of `reference` and a column for each of `query`. `changes`
    compares how those frames differ from earlier ones, which tells the time in a quiet scene.
    """
    level = float(np.quantile(similarity.max(axis=1), 1 - min(0.5, 3 / len(reference))))
    gains = similarity - 0.5 * level + _CHANGE_WEIGHT * level * changes

    def best(times: np.ndarray, speeds: np.ndarray, unexplained: float) -> tuple[float, Line]:
        times, speeds = (grid.ravel() for grid in np.meshgrid(times, speeds))
        sums = _line_sums(gains, reference, query, guess.query_time, times, speeds)
        sums -= unexplained * (_SPEED_MARGIN + _SPEED_MARGIN_PER_LOG * abs(np.log(speeds)))
        # Slowed down, the samples at the ends of a stretch reach further past its true ends.
        sums -= 0.5 * level * np.maximum(1 / speeds - 1, 0) / 3
        at = np.argmax(sums - 1e-5 * abs(times - guess.time))
        return float(sums[at]), Line(guess.query_time, float(times[at]), float(speeds[at]))

    offsets = np.arange(reference.times[0] - 1, reference.times[-1] + 1, _STEP_SECONDS)
    normal_sum, normal = best(offsets, np.ones(1), 0.0)
    if changes.max() < _LEAST_CHANGE:
        return normal
    unexplained = (1.02 - level) / max(0.5 * level, 0.05) * normal_sum
    near = offsets[np.minimum(abs(offsets - guess.time), abs(offsets - normal.time)) < 1]
    _, rough = best(np.append(near[::2], normal.time), _SPEEDS, unexplained)
    nearer = rough.time + np.arange(-3, 4) * _STEP_SECONDS
    other_sum, other = best(nearer, rough.speed * (1 + np.arange(-12, 13) * 0.003), unexplained)
    return other if other_sum > normal_sum else normal


def lag_of(similarity: np.ndarray, moments: np.ndarray, query: Footage) -> tuple[float, float]:
    """How long after their `moments` the query shows the rows, finer than its frames; and how alike.

    Where nothing tells one moment from the next, the lag is 0.
    """
    curve = np.mean(
        [
            np.interp(at + _LAGS, query.times, row)
            for at, row in zip(moments, similarity, strict=True)
        ],
        axis=0,
    )
    top, step = int(curve.argmax()), float(np.median(np.diff(query.times)))
    sides = np.interp(_LAGS[top] + np.array([-1.5, 1.5]) * step, _LAGS, curve)
    if (drop := curve[top] - sides.mean()) < _LEAST_DROP:
        return 0.0, float(curve[top])
    # The true moment may lie between two frames, which then make a flat top.
    weights = np.maximum(curve - (curve[top] - 0.25 * drop), 0)
    return float(_LAGS @ weights / weights.sum()), float(curve[top])


def runs(gains: np.ndarray, longest_gap: int) -> list[slice]:
    """The stretches whose gains sum highest; more than `longest_gap` losses in a row part them."""
    gaining = np.flatnonzero(gains > 0)
    losses = np.cumsum(gains < 0)[gaining]
    found = []
    for part in np.split(gaining, np.flatnonzero(np.diff(losses) > longest_gap) + 1):
        if len(part):
            sums = np.concatenate([[0], np.cumsum(gains[part[0] : part[-1] + 1])])
            stop = int(np.argmax(sums - np.minimum.accumulate(sums)))
            found.append(slice(part[0] + int(np.argmin(sums[:stop])), part[0] + stop))
    return found


def _line_sums(
    gains: np.ndarray,
    reference: Footage,
    query: Footage,
    pivot: float,
    times: np.ndarray,
    speeds: np.ndarray,
) -> np.ndarray:
    """For each line through (`pivot`, time): the gain of its best stretch, by query seconds."""
    first = np.searchsorted(reference.times, times + (query.times[0] - pivot) * speeds - 0.2)
    count = int((query.times[-1] - query.times[0]) * speeds.max() * 3) + 4
    rows = first[:, None] + np.arange(min(count, len(reference)))
    exists = rows < len(reference)
    rows = np.minimum(rows, len(reference) - 1)
    moments = pivot + (reference.times[rows] - times[:, None]) / speeds[:, None]
    # A sample counts by the query time that it covers, so no line gains by fitting one more in.
    half = 1 / 6 / speeds[:, None]
    start, end = query.times[0] - _STEP_SECONDS, query.times[-1] + _STEP_SECONDS
    covered = np.clip(moments + half, start, end) - np.clip(moments - half, start, end)
    along = gains[rows, query.nearest(moments)] * covered * exists
    sums = np.cumsum(along, axis=1)
    return (sums - np.minimum(np.minimum.accumulate(sums, axis=1), 0)).max(axis=1)
