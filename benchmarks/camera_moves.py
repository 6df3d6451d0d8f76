"""Film a photo with a made-up camera, so that its movement is known."""

import cv2
import numpy as np

RATE, SIZES = 12, ((320, 180), (320, 240), (180, 320))


def camera_path(movement, seconds, chance):
    """(frames, 3): shifts across and down in picture sizes, and the logarithm of the scale."""
    times = np.arange(round(seconds * RATE)) / RATE
    path = np.zeros((len(times), 3))
    if movement == "handheld":
        for axis, cycles in np.ndindex(2, 5):
            hertz = 0.2 * 2**cycles * chance.uniform(0.7, 1.4)
            path[:, axis] += np.sin(2 * np.pi * (hertz * times + chance.random())) / (0.5 + hertz)
        return path * _between(0.002, 0.015, chance)
    if movement != "still":
        # Half of the moves begin and end at rest.
        share = times / seconds
        if chance.random() < 0.5:
            share = (1 - np.cos(np.pi * (1.5 * share - 0.25).clip(0, 1))) / 2
        axis = ("pan", "tilt", "zoom").index(movement)
        path[:, axis] = (
            (share - 0.5) * chance.choice([-1, 1]) * _between(0.06, (1.2, 0.8, 0.7)[axis], chance)
        )
    return path


def film(photo, other, path, chance):
    """Frames, some with a subject cut from the `other` photo, a caption, bars, or dim light."""
    width, height = size = SIZES[chance.choice(3, p=(0.6, 0.25, 0.15))]
    has_subject, has_caption, has_bars, is_dim = chance.random(4) < (0.5, 0.25, 0.2, 0.15)
    subject = cv2.resize(other, size, interpolation=cv2.INTER_AREA)
    radii = chance.uniform(0.15, 0.35, 2) * size  # up to two fifths of the picture
    route = np.linspace(*chance.uniform(-1, 1, (2, 2)) * (0.35 * width, 0.15 * height), len(path))
    scale = 1.3 * max(width / photo.shape[1], height / len(photo))
    photo = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    middle, centre = np.array(size) / 2, np.array(photo.shape[1::-1]) / 2
    for (*shift, zoom), place in zip(path, route, strict=True):
        offset = centre + np.array(shift) * max(size) - middle * np.exp(zoom)
        view = np.column_stack([np.eye(2) * np.exp(zoom), offset])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        frame = cv2.warpAffine(photo, view, size, flags=flags, borderMode=cv2.BORDER_REFLECT)
        if has_subject:
            outline = np.zeros((height, width), np.uint8)
            cv2.ellipse(outline, (tuple(middle + place), tuple(2 * radii), 0), 1, -1)
            cv2.copyTo(
                cv2.warpAffine(subject, np.column_stack([np.eye(2), place]), size), outline, frame
            )
        if is_dim:
            frame //= 6
        if has_bars:
            frame[: height // 8] = frame[-height // 8 :] = 0
        if has_caption:
            cv2.putText(frame, "News at nine: 21 30", (12, height - 30), 0, 0.7, (255,) * 3, 2)
            cv2.putText(frame, "TV1", (width - 45, 40), 0, 0.5, (255,) * 3, 2)
        yield cv2.add(frame, chance.integers(0, 6, frame.shape, np.uint8))


def _between(low, high, chance):
    return np.exp(chance.uniform(np.log(low), np.log(high)))
