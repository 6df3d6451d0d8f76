"""Edit takes into reels whose transitions are known."""

import numpy as np
from effects import BLACK, EFFECTS, LUMA, X, Y, cloud, furniture, over_time, pack, resample
from scenes import bounce, log_uniform

from shotdex.shots.cues import REACH, cues
from shotdex.shots.network import CUT, GRADUAL
from shotdex.shots.sketch import SHAPE

TICKS = 448
_GRAIN = np.random.default_rng(0).standard_normal((3 * TICKS, *SHAPE), np.float32)


def labelled_cues(takes, rng):
    """The cues of a new reel, and the class of each tick."""
    sketches, shot, mixed = edit_reel(takes, rng)
    frame_rate = rng.choice(
        [25, 24, 30, 15, 12, 8, 5, 3], p=[0.4, 0.15, 0.17, 0.06, 0.06, 0.04, 0.04, 0.08]
    )
    clock = np.arange(TICKS) * frame_rate // 25
    frames = clock if frame_rate > 25 else clock * 25 // frame_rate
    shot, mixed = shot[frames], mixed[frames]
    labels = np.where(np.diff(shot, prepend=shot[0]) != 0, CUT, 0)
    labels[mixed | np.append(False, mixed[:-1])] = GRADUAL
    used, shown = np.unique(frames, return_inverse=True)
    return cues(sketches[used], shown), labels[REACH:-REACH]


def edit_reel(takes, rng):
    """Sketches, the number of the shot in each, and whether it is mid-transition."""
    length = TICKS * 6 // 5
    footage = np.zeros((length + 700, *SHAPE), np.float32)
    shot, mixed = np.zeros(len(footage), int), np.zeros(len(footage), bool)
    pace = log_uniform(rng, 14, 130)
    cut_share = rng.choice([0.35, 0.7, 0.92])
    style = _Style(rng)
    scene, take, at, lead, kind = rng.integers(len(takes)), 0, 0, 0, "cut"
    look = style.look(rng)
    while at < length:
        next_kind, tail = _choose_transition(cut_share, rng)
        body = int(np.clip(pace * rng.lognormal(0, 0.7), 4 if lead + tail == 0 else 8, 250))
        clip = _play(takes[scene, take], lead + body + tail, rng) * look[0] + look[1]
        if look[2]:
            clip = resample(clip, 1 - X, Y)
        if at and kind != "fade" and _alike(footage[at - 1 + lead // 2], clip[lead // 2]):
            scene, look = rng.integers(len(takes)), style.look(rng)
            continue
        for effect, chance in EFFECTS.items():
            if rng.random() < chance * len(clip) / 25:
                effect(clip, takes, rng)
        np.clip(clip, -BLACK, 245 - BLACK, out=clip)
        if lead:
            clip[:lead] = TRANSITIONS[kind](footage[at : at + lead], clip[:lead], rng)
            mixed[at : at + lead] = True
        footage[at : at + len(clip)] = clip
        shot[at + lead // 2 :] += 1
        at, lead, kind = at + lead + body, tail, next_kind
        follow = rng.random()
        if follow < 0.07 and kind == "cut":
            pass  # a jump cut: the same take, at another moment
        elif follow < (0.3 if kind == "cut" else 0.1):
            take = 1 - take
        else:
            scene, look = rng.integers(len(takes)), style.look(rng)
    footage = footage[:length]
    grain = log_uniform(rng, 0.05, 1.5)
    footage += _GRAIN[rng.integers(TICKS) :][:length] * grain
    if rng.random() < 0.3:  # an encoder's errors last until its next key frame
        footage += _GRAIN[np.arange(length) // rng.integers(10, 100)] * log_uniform(rng, 0.3, 2.5)
    furniture(footage, takes, rng)
    footage += BLACK + 0.5
    return footage.clip(0, 255, out=footage).astype(np.uint8), shot, mixed


class _Style:
    """The grade of a reel, from which each scene departs a little."""

    def __init__(self, rng):
        self.gain = log_uniform(rng, 0.12, 0.6) if rng.random() < 0.2 else 1
        self.colour = rng.choice([0, 0.3, 0.6, 1], p=[0.12, 0.2, 0.38, 0.3])

    def look(self, rng):
        """A gain, an offset, and whether to mirror."""
        if rng.random() < 0.02:  # one plain colour
            return pack(0, 0, 0), pack(rng.uniform(25, 195), *rng.normal(0, 35, 2)), False
        gain = self.gain * rng.uniform(0.55, 1.15)
        u, v = self.colour * gain * rng.uniform(0.5, 1.2, 2) * rng.choice([1, 1, -1])
        lift = rng.random() * rng.choice([0, 20, 100]) * max(1 - gain, 0.1) * self.gain
        return pack(gain, u, v), pack(lift, *rng.normal(0, 3 * self.colour, 2)), rng.random() < 0.5


def _alike(a, b):
    """Whether going from one picture to the other would not read as a new shot."""
    return (np.abs(a - b)[LUMA > 0] > 3 + 0.2 * a[LUMA > 0].std()).mean() < 0.25


def _play(take, count, rng):
    speed = rng.choice([1, 2, 3, 0.5, 0], p=[0.76, 0.12, 0.02, 0.04, 0.06])
    clock = np.arange(count)
    if rng.random() < 0.16:  # footage of a lower frame rate, repeated to fill ours
        hold = rng.choice([1.25, 2, 2, 3, 5, 8.33])
        clock = (clock + rng.integers(9)) // hold * hold
    clock = clock * min(speed, 1) if np.diff(clock).max() > 3 else clock * speed
    if rng.random() < 0.12:  # dropped frames, or a stall
        at, lost = rng.integers(count), rng.integers(1, 6)
        if rng.random() < 0.5:
            clock[at:] += lost
        else:
            clock[at : at + lost + 1] = clock[at]
    return take[bounce(clock + rng.integers(200), len(take))] - BLACK


def _choose_transition(cut_share, rng):
    kind = rng.choice(["dissolve", "fade", "wipe", "push"], p=[0.6, 0.16, 0.21, 0.03])
    lengths = {"dissolve": (6, 100), "fade": (6, 90), "wipe": (6, 55), "push": (6, 25)}
    if rng.random() < cut_share:
        return ("dissolve", rng.integers(1, 5)) if rng.random() < 0.05 else ("cut", 0)
    return kind, int(log_uniform(rng, *lengths[kind]))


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


TRANSITIONS = {"dissolve": dissolve, "fade": fade, "wipe": wipe, "push": push}
