"""How much moves at each keyframe, as evidence for actions."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from shotdex.models.concepts import general_concepts
from shotdex.store.database import reading

_LIVELY = (
    *("walking", "running", "dancing", "swimming", "cycling", "climbing", "jumping"),
    *("fighting", "surfing", "skiing", "skateboarding", "horse riding"),
)
# A concept is wholly an action when its cosine with a lively one beats any other by this much.
# Being near is not enough: a bicycle is near cycling, and may well be parked.
_MARGIN = 0.1
# In picture widths a second: what does not move still measures the first; the second is neutral.
_STILL, _USUAL = 0.01, 0.08
_LOG_ODDS_PER_DOUBLING = 0.4
_SIZE, _SECONDS_AROUND = (64, 48), 0.7

_NEARBY = "SELECT time, jpeg FROM samples WHERE video = ? AND time BETWEEN ? AND ? ORDER BY time"


def keyframe_motion(decoded: Path) -> np.ndarray:
    """(keyframes,) for a decoded batch, from its stored samples; NaN for a still."""
    speeds = []
    with reading(decoded) as database:
        cuts: dict[str, list[float]] = {}
        for video, time in database.execute("SELECT video, time FROM boundaries"):
            cuts.setdefault(video, []).append(time)
        for video, time in database.execute("SELECT video, time FROM keyframes ORDER BY row"):
            first = max([time - _SECONDS_AROUND, *(t for t in cuts.get(video, ()) if t <= time)])
            last = min([time + _SECONDS_AROUND, *(t for t in cuts.get(video, ()) if t > time)])
            speeds.append(speed(database.execute(_NEARBY, (video, first, last - 1e-3)).fetchall()))
    return np.array(speeds, np.float32)


def speed(samples: list[tuple[float, bytes]]) -> float:
    """Of the fastest tenth of the picture against the rest, so that a pan counts for nothing."""
    if len(samples) < 2:
        return np.nan
    import cv2

    greys = [
        cv2.resize(np.asarray(grey), _SIZE, interpolation=cv2.INTER_AREA)
        for _, jpeg in samples
        for grey in [cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)]
    ]
    finder, moved = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST), 0.0
    finder.setFinestScale(0)
    for before, after in pairwise(greys):
        flow = finder.calc(before, after, None)[::2, ::2].reshape(-1, 2)  # type: ignore[call-overload]
        moved += np.quantile(np.linalg.norm(flow - np.median(flow, axis=0), axis=1), 0.9)
    return float(moved / _SIZE[0] / (samples[-1][0] - samples[0][0]))


def liveliness(asked: np.ndarray, general: np.ndarray) -> np.ndarray:
    """From 0 to 1, how far each concept is an action; from unit vectors of both lists."""
    cosines, lively = asked @ general.T, np.array([c.name in _LIVELY for c in general_concepts()])
    return ((cosines[:, lively].max(axis=1) - cosines[:, ~lively].max(axis=1)) / _MARGIN).clip(0, 1)


def motion_log_odds(speeds: np.ndarray) -> np.ndarray:
    """What a speed adds to the log odds of an action; nothing where it is unknown."""
    doublings = np.log2(np.clip(speeds, _STILL, 4 * _USUAL) / _USUAL)
    return _LOG_ODDS_PER_DOUBLING * np.nan_to_num(doublings)
