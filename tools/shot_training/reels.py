"""Edit takes into reels whose transitions are known."""

import numpy as np
from effects import (
    BLACK,
    EFFECTS,
    LUMA,
    X,
    Y,
    add_bars,
    blur,
    cloud,
    furniture,
    over_time,
    pack,
    resample,
)
from scenes import bounce, log_uniform

from shotdex.shots.cues import REACH, cues
from shotdex.shots.network import ARRIVING, CUT, LEAVING, STEADY
from shotdex.shots.sketch import SHAPE, planes

TICKS = 448
_GRAIN = np.random.default_rng(0).standard_normal((3 * TICKS, *SHAPE), np.float32)


def labelled_cues(takes, rng):
    """The cues of a new reel, and the class of each tick."""
    frame_rate = rng.choice(
        [25, 24, 30, 15, 12, 8, 5, 3], p=[0.36, 0.13, 0.19, 0.05, 0.05, 0.03, 0.04, 0.15]
    )
    # At a few frames a second, a jump within a take looks like any other step.
    sketches, shot, phase = edit_reel(takes, rng, jump_cuts=frame_rate > 10)
    clock = np.arange(TICKS) * frame_rate // 25
    frames = clock if frame_rate > 25 else clock * 25 // frame_rate
    shot, phase = shot[frames], phase[frames]
    labels = np.where(np.diff(shot, prepend=shot[0]) != 0, CUT, STEADY)
    labels[1:][phase[:-1] != STEADY] = ARRIVING
    labels = np.where(phase != STEADY, phase, labels)
    used, shown = np.unique(frames, return_inverse=True)
    return cues(sketches[used], shown), labels[REACH:-REACH]


def edit_reel(takes, rng, jump_cuts):
    """Sketches, the number of the shot in each, and which half of a transition it is in."""
    length = TICKS * 6 // 5
    footage = np.zeros((length + 700, *SHAPE), np.float32)
    shot, phase = np.zeros(len(footage), int), np.full(len(footage), STEADY)
    pace = log_uniform(rng, 14, 140) if rng.random() < 0.88 else rng.uniform(3, 12)
    cut_share = rng.choice([0.35, 0.7, 0.92])
    style = _Style(rng)
    scene, take, at, lead, kind = rng.integers(len(takes)), 0, 0, 0, "cut"
    look = style.look(rng)
    while at < length:
        next_kind, tail = _choose_transition(cut_share, rng)
        body = int(np.clip(pace * rng.lognormal(0, 0.7), 2, 250))
        if lead and tail and rng.random() < 0.15:  # a montage: one dissolve runs into the next
            body = rng.integers(1, 8)
        clip = _play(takes[scene, take], lead + body + tail, style.still, rng) * look[0] + look[1]
        style.tint(clip)
        if look[2]:
            clip = resample(clip, 1 - X, Y)
        if at and kind != "fade" and _alike(footage[at - 1 + lead // 2], clip[lead // 2]):
            scene, look = rng.integers(len(takes)), style.look(rng)
            continue
        for effect, chance in EFFECTS.items():
            if rng.random() < chance * len(clip) / 25 * style.eventful and look[0].any():
                effect(clip, takes, rng)
        if style.mixed_shapes and rng.random() < 0.5:
            add_bars(clip, takes, rng)
        np.clip(clip, -BLACK, 245 - BLACK, out=clip)
        if lead:
            clip[:lead] = TRANSITIONS[kind][0](footage[at : at + lead], clip[:lead], rng)
            phase[at : at + lead] = np.where(np.arange(lead) < lead / 2, LEAVING, ARRIVING)
        footage[at : at + len(clip)] = clip
        shot[at + lead // 2 :] += 1
        at, lead, kind = at + lead + body, tail, next_kind
        follow = rng.random()
        if follow < 0.06 and kind == "cut" and jump_cuts and body > 12:
            pass  # a jump cut: the same take, at another moment
        elif follow < (0.27 if kind == "cut" and jump_cuts else 0.13):
            take = 1 - take
        else:
            scene, look = rng.integers(len(takes)), style.look(rng)
    footage = footage[:length]
    if rng.random() < (0.3 if style.still else 0.8):
        footage += _GRAIN[rng.integers(TICKS) :][:length] * log_uniform(rng, 0.05, 1.5)
    if rng.random() < 0.3:  # an encoder's errors last until its next key frame
        footage += _GRAIN[np.arange(length) // rng.integers(10, 100)] * log_uniform(rng, 0.3, 2.5)
    furniture(footage, takes, rng)
    footage += BLACK + 0.5
    return footage.clip(0, 255, out=footage).astype(np.uint8), shot, phase


class _Style:
    """The grade of a reel, from which each scene departs a little."""

    def __init__(self, rng):
        self.gain = log_uniform(rng, 0.12, 0.6) if rng.random() < 0.2 else 1
        self.colour = rng.choice([0, 0.3, 0.6, 1], p=[0.12, 0.2, 0.38, 0.3])
        self.still = rng.random() < 0.09  # a slide show
        self.plain_share = rng.choice([0.02, 0.9]) if self.still else 0.02
        self.eventful = rng.choice([0, 0.5] if self.still else [0.3, 1, 1.3])
        self.mixed_shapes = rng.random() < 0.1
        self.palette = rng.normal(0, 10 * self.gain, 2) if rng.random() < 0.25 else None

    def tint(self, clip):
        """Give every shot one cast, as a graded film or a green pitch does."""
        if self.palette is not None and not self.still:
            for plane, cast in zip(planes(clip)[1:], self.palette, strict=True):
                plane += cast - plane[::8].mean()

    def look(self, rng):
        """A gain, an offset, and whether to mirror."""
        if rng.random() < self.plain_share:  # one plain colour
            return (
                pack(0, 0, 0),
                pack(rng.uniform(18, 205), *rng.uniform(-1, 1, 2) * rng.choice([0, 40, 110])),
                False,
            )
        gain = self.gain * rng.uniform(0.55, 1.15)
        u, v = self.colour * gain * rng.uniform(0.5, 1.2, 2) * rng.choice([1, 1, -1])
        lift = rng.random() * rng.choice([0, 20, 100]) * max(1 - gain, 0.1) * self.gain
        return pack(gain, u, v), pack(lift, *rng.normal(0, 3 * self.colour, 2)), rng.random() < 0.5


def _alike(a, b):
    """Whether going from one picture to the other would not read as a new shot."""
    change, luma = np.abs(a - b), LUMA > 0
    if a[luma].std() + b[luma].std() < 0.01:
        return change.max() < 20
    return (change[luma] > 3 + 0.2 * a[luma].std()).mean() < 0.25


def _play(take, count, still, rng):
    speed = 0 if still else rng.choice([1, 2, 3, 0.5, 0], p=[0.72, 0.15, 0.03, 0.04, 0.06])
    clock = np.arange(count)
    if rng.random() < 0.16:  # footage of a lower frame rate, repeated to fill ours
        hold = rng.choice([1.25, 2, 2, 3, 5, 8.33])
        clock = (clock + rng.integers(9)) // hold * hold
    clock = clock * min(speed, 1) if np.diff(clock).max() > 3 else clock * speed
    if speed and rng.random() < 0.12:  # dropped frames, or a stall
        at, lost = rng.integers(count), rng.integers(1, 6)
        if rng.random() < 0.5:
            clock[at:] += lost
        else:
            clock[at : at + lost + 1] = clock[at]
    return take[bounce(clock + rng.integers(200), len(take))] - BLACK


def _choose_transition(cut_share, rng):
    kind = rng.choice(list(TRANSITIONS), p=[share for _, share, _ in TRANSITIONS.values()])
    if rng.random() < cut_share:
        return ("dissolve", rng.integers(1, 5)) if rng.random() < 0.05 else ("cut", 0)
    return kind, int(log_uniform(rng, *TRANSITIONS[kind][2]))


def _progress(count, rng):
    """From just above 0 to just below 1, steadily or with eased ends."""
    steady = np.linspace(0, 1, count + 2)[1:-1]
    eased = steady**2 * (3 - 2 * steady)
    return over_time(
        (steady + rng.choice([0, 0, 0.7]) * (eased - steady)) ** rng.choice([1, 1, 1, 0.75, 1.35])
    )


def dissolve(a, b, rng):
    share = _progress(len(a), rng)
    if rng.random() < 0.12:  # mixed as light is, on film
        light = np.sqrt((1 - share) * a * a + share * b * b)
        return np.where(LUMA > 0, light, a + share * (b - a))
    return a + share * (b - a)


def fade(a, b, rng):
    """Through black or white; either half may be a cut."""
    parts = rng.uniform(0.3, 1, 3) * [
        rng.random() < 0.85,
        rng.choice([0, 0.3, 1.2]),
        rng.random() < 0.85,
    ]
    parts[1] += not parts.any()
    out, hold, _ = np.round(np.cumsum(parts) / parts.sum() * len(a)).astype(int)
    colour = LUMA * (219 if rng.random() < 0.28 else 0)
    leaving = a[:out] + _progress(out, rng) * (colour - a[:out])
    arriving = colour + _progress(len(a) - hold, rng) * (b[hold:] - colour)
    return np.concatenate([leaving, np.broadcast_to(colour, (hold - out, *SHAPE)), arriving])


def wipe(a, b, rng):
    x, y = X - 0.5, Y - 0.5
    turn = rng.uniform(0, 2 * np.pi)
    orders = [
        x,
        x,
        x,
        x,
        y,
        y,
        x * np.cos(turn) + y * np.sin(turn),
        np.hypot(x, y * 0.6),
        np.abs(x),
    ]
    orders += [
        np.abs(y),
        np.arctan2(x, y),
        np.maximum(np.abs(x), np.abs(y)),
        X * 6 % 1,
        cloud(rng, 8),
    ]
    order = orders[rng.integers(len(orders))] * rng.choice([-1, 1])
    order = (order - order.min()) / np.ptp(order)
    edge = rng.choice([0.015, 0.015, 0.015, 0.1, 0.4])
    share = np.clip((_progress(len(a), rng) * (1 + edge) - order) / np.float32(edge), 0, 1)
    return a + share * (b - a)


def push(a, b, rng):
    axis, sign = (X, Y)[int(rng.random() < 0.3)], rng.choice([-1, 1])
    out = np.empty_like(a)
    for t, share in enumerate(_progress(len(a), rng)):
        moved = axis + sign * share
        x, y = (moved % 1, Y) if axis is X else (X, moved % 1)
        old, new = resample(np.stack([a[t], b[t]]), x, y)
        out[t] = np.where((moved >= 0) & (moved < 1), old, new)
    return out


def flare(a, b, rng):
    """A quick dissolve hidden in a burst of light or blur."""
    share = _progress(len(a), rng)
    out = a + np.clip((share - 0.5) * rng.uniform(1, 8) + 0.5, 0, 1) * (b - a)
    swell = np.sin(np.pi * share)
    if rng.random() < 0.3:
        blur(out, swell.ravel() * rng.uniform(1, 4))
        return out
    return np.minimum(out + swell * LUMA * (out * rng.uniform(0, 3) + rng.uniform(40, 200)), 225)


# How to draw each, its share of the transitions that are not cuts, and its range of lengths.
TRANSITIONS = {
    "dissolve": (dissolve, 0.57, (6, 110)),
    "fade": (fade, 0.15, (6, 90)),
    "wipe": (wipe, 0.21, (6, 55)),
    "push": (push, 0.025, (6, 25)),
    "flare": (flare, 0.045, (3, 20)),
}
