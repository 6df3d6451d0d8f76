"""Uncut takes and slides for tests, at five frames a second."""

import cv2
import numpy as np
from media_makers import photo


def take(kind, count):
    """A noisy view from a tripod, over water, in a slow pan or from the hand."""
    rng, scene = np.random.default_rng(0), photo("china", (480, 280))
    grain = rng.normal(0, 4, (480, 320, 3)).astype(np.int8)
    columns, rows = np.meshgrid(np.arange(320, dtype=np.float32), np.arange(240, dtype=np.float32))

    def picture(n):
        across, down = {
            "tripod": (80, 20),
            "water": (80 + (rows > 120) * 4 * np.sin(rows / 4 - n), 20),
            "pan": (160 * n / count, 20),
            "handheld": (80 + 7 * np.sin(n / 3.1), 20 + 5 * np.sin(n / 2.3)),
        }[kind]
        view = cv2.remap(scene, np.float32(columns + across), np.float32(rows + down), 1)
        return cv2.add(view, grain[rng.integers(240) :][:240], dtype=cv2.CV_8U)

    return list(map(picture, range(count)))


def with_event(pictures, first, slides_in=False):
    """A flower, a fifth as wide as the picture, in its top right corner for three seconds."""
    for age, picture in enumerate(pictures[first : first + 15]):
        width = min(64, 16 * (age + 1), 16 * (15 - age)) if slides_in else 64
        picture[:48, -width:] = photo("flower", (64, 48))[:, :width]
    return pictures


def slide(*lines, dark=False):
    picture = np.full((360, 640, 3), 0 if dark else 255, np.uint8)
    for number, line in enumerate(lines):
        ink = (255 if dark else 0,) * 3
        cv2.putText(picture, line, (40, 50 + 45 * number), 0, 0.8, ink, 2, cv2.LINE_AA)
    return picture


def deck(slides, seconds, presenter=False):
    pictures = [each.copy() for each in slides for _ in range(round(5 * seconds))]
    for number, picture in enumerate(pictures if presenter else ()):
        sway = round(10 + 9 * np.sin(number))
        picture[-120:, -160:] = photo("astronaut", (180, 120))[:, sway : sway + 160]
    return pictures
