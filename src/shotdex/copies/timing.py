"""Find the line, an offset and a speed, along which a reference and a query are most alike."""

from typing import NamedTuple

import numpy as np

from shotdex.copies.footage import Footage

_SPEEDS = np.exp(np.arange(-24, 25) * np.log(2) / 24)
_STEP_SECONDS = 1 / 15
_CHANGE_WEIGHT = 0.3
_NEARLY_NORMAL, _AS_NORMAL = 0.13, 0.015
_TICK_SECONDS, _LEAST_DROP = 0.005, 0.0005
_LAGS = np.arange(-81, 82) * _TICK_SECONDS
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


def exact_lines(
    similarity: np.ndarray, reference: Footage, query: Footage, line: Line, any_speed: bool
) -> list[Line]:
    """The lines near this one that suit all the rows best, finer than the query's frames.

    The first has its speed. With `any_speed`, normal speed and a better one may follow.
    """
    rows, middle = np.arange(len(reference)), float(reference.times.mean())
    centre = float(line.to_query(np.array(middle)))
    ticks = np.arange(query.times[0], query.times[-1] + _TICK_SECONDS, _TICK_SECONDS)
    by_tick = np.array([np.interp(ticks, query.times, row) for row in similarity], np.float32)

    def along(speeds: np.ndarray, lags: np.ndarray) -> np.ndarray:
        """(speeds, lags, rows)"""
        moments = centre + lags[:, None] + (reference.times - middle) / speeds[:, None, None]
        at = np.rint((moments - ticks[0]) / _TICK_SECONDS).astype(int)
        return by_tick[rows, at.clip(0, len(ticks) - 1)]

    def best(speeds: np.ndarray) -> tuple[float, float]:
        means = along(speeds, _LAGS[::3]).mean(axis=2).max(axis=1)
        return float(speeds[means.argmax()]), float(means.max())

    def at_speed(speed: float) -> Line:
        curve = along(np.array([speed]), _LAGS)[0].mean(axis=1)
        top, step = int(curve.argmax()), float(np.median(np.diff(query.times)))
        sides = np.interp(_LAGS[top] + np.array([-1.5, 1.5]) * step, _LAGS, curve)
        if (drop := curve[top] - sides.mean()) < _LEAST_DROP:  # every moment looks the same
            return Line(centre, middle, speed)
        # The true moment may lie between two frames, which then make a flat top.
        weights = np.maximum(curve - (curve[top] - 0.2 * drop), 0)
        return Line(centre + float(_LAGS @ weights / weights.sum()), middle, speed)

    speeds = [line.speed]
    if any_speed:
        rough, _ = best(line.speed * np.exp(np.arange(-14, 15) * 0.02))
        other, alike = best(rough * np.exp(np.arange(-8, 9) * 0.002))
        if line.speed != 1 and abs(line.speed - 1) < _NEARLY_NORMAL:
            speeds.append(1.0)
        if abs(other - 1) > _AS_NORMAL and alike > best(np.array(speeds))[1] + _LEAST_DROP:
            speeds.append(other)
    return list(map(at_speed, speeds))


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
