"""Small films made from packaged photos, for the tests of copy detection."""

from functools import cache

import cv2
import numpy as np

from shotdex.media.encode import SOUND_RATE
from shotdex.media.packaged import packaged_photos

FPS, WIDTH, HEIGHT = 12, 256, 144


@cache
def photo(name):
    (path,) = (path for path in packaged_photos() if path.stem == name)
    return cv2.resize(cv2.imread(str(path))[..., ::-1], (400, 300), interpolation=cv2.INTER_AREA)


def wander(seconds, seed):
    """(frames, 2) smooth random numbers from 0 to 1."""
    knots = np.random.default_rng(seed).random((round(seconds) + 2, 2))
    return cv2.resize(knots, (2, round(seconds * FPS)), interpolation=cv2.INTER_LINEAR)


def film(name, seconds, seed=0, pan=True):
    """A photo, filmed by a wandering or a fixed camera, across which two balls roll."""
    camera = wander(seconds, seed) if pan else np.zeros((round(seconds * FPS), 2))
    frames = []
    for corner, *balls in zip(camera, *(wander(seconds, [seed, n]) for n in (1, 2)), strict=True):
        left, top = (corner * (100, 100)).astype(int)
        frame = photo(name)[top : top + HEIGHT, left : left + WIDTH].copy()
        for ball, shade in zip(balls, (250, 10), strict=True):
            cv2.circle(frame, (ball * (WIDTH, HEIGHT)).astype(int), 12, (shade,) * 3, -1)
        frames.append(frame)
    return np.array(frames)


def branded(frames):
    """The same bars, logo and caption, whatever the footage."""
    frames = frames.copy()
    for frame in frames:
        frame[:12] = frame[-12:] = 0
        cv2.rectangle(frame, (0, 106), (WIDTH, 130), (0, 0, 130), -1)
        cv2.putText(frame, "BREAKING NEWS 24", (20, 125), 0, 0.7, (255, 255, 255), 2)
        cv2.circle(frame, (228, 34), 14, (255, 220, 0), 4)
    return frames


def tune(seconds, seed):
    """Random chords, four a second, each dying away."""
    time = np.arange(SOUND_RATE // 4) / SOUND_RATE
    pitches = np.random.default_rng(seed).uniform(200, 3000, (round(4 * seconds) + 1, 3, 1))
    notes = np.sin(2 * np.pi * pitches * time).sum(axis=1) * np.exp(-12 * time) / 5
    return notes.ravel()[: round(seconds * SOUND_RATE)].astype(np.float32)


def cut(values, start, end, rate=FPS):
    return values[round(start * rate) : round(end * rate)]
