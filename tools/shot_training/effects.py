"""Things that happen to a picture without ending the shot.

Footage here is a float stack of sketches, measured from black; effects change it in place.
"""

import cv2
import numpy as np
from scenes import bounce, log_uniform, wander

from shotdex.shots.sketch import HEIGHT, SHAPE, WIDTH, planes


def pack(y, u, v):
    """A sketch from three full-size planes, or numbers."""
    out = np.empty(SHAPE, np.float32)
    for plane, values, step in zip(planes(out), (y, u, v), (1, 2, 2), strict=True):
        plane[:] = np.broadcast_to(values, (HEIGHT, WIDTH))[::step, ::step]
    return out


def everywhere(field):
    return pack(field, field, field)


BLACK = pack(16, 128, 128)
LUMA = pack(1, 0, 0)
# Where each value of a sketch lies in the picture, from 0 to 1.
X = everywhere((np.arange(WIDTH) + 0.5) / WIDTH)
Y = everywhere((np.arange(HEIGHT)[:, None] + 0.5) / HEIGHT)


def over_time(values):
    return np.asarray(values, np.float32)[:, None, None]


def cloud(rng, rows=3):
    """Smooth noise across the picture, of about unit size."""
    knots = rng.standard_normal((rows, 2 * rows))
    return everywhere(cv2.resize(knots, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC))


def resample(footage, x, y):
    """Give each position the value found at (x, y)."""
    luma = LUMA > 0
    row = np.clip(y, 0, 0.999) * np.where(luma, HEIGHT, HEIGHT // 2) + np.where(luma, 0, HEIGHT)
    column = np.clip(x, 0, 0.999) * np.where(luma, WIDTH, WIDTH // 2)
    column += pack(0, 0, WIDTH // 2)
    index = row.astype(int) * WIDTH + column.astype(int)
    return footage.reshape(len(footage), -1).take(index, axis=1)


def box(left, top, right, bottom):
    return ((left <= X) & (right > X) & (top <= Y) & (bottom > Y)).astype(np.float32)


def other_footage(takes, rng, count):
    take = takes[rng.integers(len(takes)), 0]
    return take[bounce(rng.integers(200) + np.arange(count), len(take))] - BLACK


def _stretch(footage, rng, longest):
    start = rng.integers(len(footage))
    return footage[start : start + int(log_uniform(rng, 4, longest))]


def flash(footage, takes, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        shape = [
            [1],
            [1],
            [1, 1],
            [1, 1, 1],
            [1, 0.5],
            [1, 0.6, 0.3],
            [0.5, 1, 0.7, 0.4, 0.2],
            [1] * 4,
        ]
        curve = shape[rng.integers(len(shape))]
        if len(footage) < len(curve) + 6:
            return
        start = rng.integers(3, len(footage) - len(curve) - 2)
        lit = footage[start : start + len(curve)]
        reach = [1, 1, np.clip(0.7 + cloud(rng) / 2, 0, 1), rng.random() < Y][rng.integers(4)]
        strength = over_time(curve) * reach
        style = rng.random()
        if style < 0.4:
            lit += strength * min(rng.uniform(0.3, 1.15), 1) * (230 * LUMA - lit)
        elif style < 0.92:
            lit += strength * LUMA * (lit * rng.uniform(0, 2.5) + rng.uniform(10, 160))
        else:  # a dropout
            lit *= 1 - strength * rng.uniform(0.4, 1)


def lighting(footage, takes, rng):
    ticks = np.arange(len(footage))
    ramp = np.clip((ticks - rng.choice(ticks)) / log_uniform(rng, 0.5, 70), 0, 1)
    style = rng.random()
    if style < 0.25:
        ramp = wander(rng, len(ticks), log_uniform(rng, 1, 15)) / 3
    gain = rng.uniform(-0.9, 0.8) + cloud(rng) * rng.choice([0, 0.15, 0.4])
    footage *= np.exp(over_time(ramp) * gain)
    footage += over_time(ramp) * pack(*rng.normal(0, (8, 4, 4)))


def explosion(footage, takes, rng):
    """A fireball, flare or puff of smoke that swells and clears."""
    part = _stretch(footage, rng, 70)
    age = np.linspace(0, 1, len(part) + 2)[1:-1] ** rng.uniform(0.25, 1)
    size = over_time(np.sin(np.pi * age)) * rng.uniform(0.2, 0.7) + 0.01
    distance = np.hypot(X - rng.random(), (Y - rng.random()) / 2)
    churn = sum(cloud(rng, 6) * over_time(wander(rng, len(part), 3)) for _ in range(3))
    cover = np.clip((size - distance) * rng.uniform(2, 8) + churn * size * 0.3, 0, 1)
    colour = pack(rng.uniform(100, 230), *(rng.random() * np.array([-30, 25])))
    part += cover * rng.uniform(0.5, 1) * (colour + churn * LUMA * rng.uniform(0, 20) - part)


def defocus(footage, takes, rng):
    part = _stretch(footage, rng, 80)
    blur(part, np.sin(np.linspace(0, np.pi, len(part))) * rng.uniform(0.6, 2.5))


def blur(footage, radii):
    for luma, radius in zip(planes(footage)[0], radii, strict=True):
        luma[:] = cv2.GaussianBlur(luma, (0, 0), float(radius) + 0.1)


def exposure(footage, takes, rng):
    """A camera's automatic exposure and white balance, drifting."""
    drift = over_time(wander(rng, len(footage), rng.uniform(12, 70)))
    footage *= np.exp(drift * np.float32(log_uniform(rng, 0.02, 0.25)))
    footage += drift * pack(*rng.normal(0, (2, 1, 1)))


def jolt(footage, takes, rng):
    """The camera is knocked."""
    part = _stretch(footage, rng, 300)[: rng.choice([1, 2, 4, 300, 300])]
    part[:] = resample(part, X + rng.normal(0, 0.02), Y + rng.normal(0, 0.03))


def caption(footage, takes, rng):
    """A banner, lettering or inset picture that appears and may go again."""
    part = _stretch(footage, rng, 400)
    ticks = np.arange(len(part))
    opacity = over_time(
        np.minimum(np.minimum(ticks + 1, len(part) - ticks) / rng.choice([1, 1, 6, 15]), 1)
    )
    style = rng.random()
    height = rng.uniform(0.07, 0.5 if style < 0.4 else 0.25)
    top = rng.choice([0.95 - height, rng.uniform(0, 1 - height)])
    area = box(rng.uniform(0, 0.3), top, rng.uniform(0.6, 1.1), top + height)
    letters = everywhere(rng.random((HEIGHT, WIDTH)) ** 2)
    if style < 0.4:
        ink, area = 219 * LUMA, area * letters
    elif style < 0.8:
        ink = pack(rng.uniform(0, 150), *rng.normal(0, 20, 2)) + 70 * letters * LUMA
    else:
        left, top = rng.uniform(0, 0.6, 2)
        ink, area = other_footage(takes, rng, len(part)), box(left, top, left + 0.38, top + 0.4)
    part += opacity * area * (ink - part)


def add_bars(footage, takes, rng):
    kept = rng.uniform(0.55, 0.9) if rng.random() < 0.8 else rng.uniform(0.3, 0.55)
    x, y = X, Y
    if rng.random() < 0.55 and kept > 0.5:
        y = (Y - 0.5) / kept + 0.5
    else:
        x = (X - 0.5) / kept + 0.5
    inside = (x >= 0) & (x < 1) & (y >= 0) & (y < 1)
    surround = other_footage(takes, rng, 1) if rng.random() < 0.15 else np.float32(0)
    footage[:] = np.where(inside, resample(footage, x, y), surround)


def furniture(footage, takes, rng):
    """Bars, titles and a channel's logo, which outlast the cuts."""
    if rng.random() < 0.27:
        add_bars(footage, takes, rng)
    if rng.random() < 0.2:
        caption(footage, takes, rng)
    if rng.random() < 0.25:
        area = (
            box(0.8, 0.05, 0.95, 0.18)
            if rng.random() < 0.6
            else box(0, rng.uniform(0.75, 0.9), 1, 1)
        )
        footage += area * (other_footage(takes, rng, 1) - footage)


# The chance of each, per second of a shot.
EFFECTS = {
    flash: 0.09,
    lighting: 0.09,
    explosion: 0.05,
    defocus: 0.025,
    caption: 0.08,
    exposure: 0.14,
    jolt: 0.04,
}
