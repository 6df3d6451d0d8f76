"""Find the events of a shot: frames that show something which no keyframe near them shows.

Frames go by their numbers in `times` and `glimpses`.
"""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from shotdex.shots.novelty import HEIGHT, WIDTH, new_pixels, novelty

# An event's novelty exceeds what is usual in its place by the first figure, as a speaker's nods
# do not. Where much is usual, it only has to reach the second.
_ABOVE_USUAL, _PLAIN = 0.3, 0.6
_CALM = 0.2
_USUAL_PERCENTILE, _PLACE = 70, np.ones((5, 5), np.uint8)
# An event lasts while it has this share of its greatest novelty.
_PLATEAU = 0.6
_KEYFRAMES_EACH_SIDE = 2


class Event(NamedTuple):
    first: int
    middle: int
    last: int


def find_events(
    times: np.ndarray,
    glimpses: Sequence[np.ndarray],
    keyframes: Sequence[int],
    min_gap: float,
    is_take: bool,
) -> list[Event]:
    """The strongest first. In a take, constant change fills each gap of over `min_gap`.

    An edited shot is already about what happens in it, so it has only plain events amid calm.
    """
    kept, events = list(keyframes), list[Event]()

    def has_room(number: int) -> bool:
        place = bisect.bisect_left(kept, number)
        before = times[kept[place - 1]] if place else times[0] - min_gap / 2
        after = times[kept[place]] if place < len(kept) else times[-1] + min_gap / 2
        return bool(after != times[number] and after - before > min_gap)

    def novelty_of(number: int) -> np.ndarray:
        return novelty(_new_pixels(glimpses, kept, number)) if has_room(number) else nothing

    if not (free := list(filter(has_room, range(len(times))))):
        return []
    nothing = np.zeros((HEIGHT, WIDTH), np.float32)
    novelties = np.stack([novelty_of(number) for number in range(len(times))])
    usual = cv2.dilate(np.percentile(novelties[free], _USUAL_PERCENTILE, axis=0), _PLACE)
    if not is_take and usual.max() > _CALM:
        return []
    bar = np.clip(usual + _ABOVE_USUAL, 0 if is_take else _PLAIN, _PLAIN)
    strengths, known = (novelties / bar).max(axis=(1, 2)), np.zeros(len(times), int)
    while strengths[peak := int(strengths.argmax())] > 1:
        if known[peak] < len(events):  # one that was found since may have explained it
            novelties[peak], known[peak] = novelty_of(peak), len(events)
            strengths[peak] = (novelties[peak] / bar).max()
            continue
        row, column = np.unravel_index((novelties[peak] / bar).argmax(), bar.shape)
        there = novelties[:, row, column] * (strengths > 0)
        events.append(_around(peak, there > _PLATEAU * there[peak]))
        bisect.insort(kept, middle := events[-1].middle)
        strengths[np.abs(times - times[middle]) < min_gap * _PLATEAU] = 0
    return events


def _new_pixels(
    glimpses: Sequence[np.ndarray], keyframes: Sequence[int], number: int
) -> np.ndarray:
    place = bisect.bisect_left(keyframes, number)
    near = keyframes[max(place - _KEYFRAMES_EACH_SIDE, 0) : place + _KEYFRAMES_EACH_SIDE]
    nearest_first = sorted(near, key=lambda keyframe: abs(keyframe - number))
    return new_pixels(glimpses[number], (glimpses[keyframe] for keyframe in nearest_first))


def _around(peak: int, lasts: np.ndarray) -> Event:
    first = last = peak
    while first and lasts[first - 1]:
        first -= 1
    while last + 1 < len(lasts) and lasts[last + 1]:
        last += 1
    return Event(first, (first + last + 1) // 2, last)
