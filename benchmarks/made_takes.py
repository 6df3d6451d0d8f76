"""Uncut takes of four minutes, in each of which nine COCO photos appear for three seconds."""

import csv
import itertools
import json
from collections import Counter, defaultdict
from fractions import Fraction
from typing import NamedTuple

import av
import cv2
import numpy as np

from shotdex.media.decode import frames
from shotdex.media.packaged import packaged_photos
from shotdex.media.probe import probe
from shotdex.media.still import read_still

WIDTH, HEIGHT, RATE = 640, 360, 6
# Indexed as two pieces; the middle event lies across their edge.
SECONDS, EVENT_SECONDS, EVENTS = 250, 3, 9
# An event's share of the picture's width and height.
SIZES = {
    "a fifth of the area": 0.2**0.5,
    "a third of the width": 1 / 3,
    "a fifth of the width": 0.2,
}
KINDS = ("tripod", "water", "people", "traffic", "pan", "handheld")
SPLITS = {
    "tune": ("train", ("china", "rocket", "flower", "coffee"), "carphone-pristine", "bottles"),
    "test": (
        "test",
        ("motorcycle_left", "china", "gravel", "grass"),
        "his-girl-friday",
        "car-park",
    ),
}
SEEDS = {"tune": 0, "test": 2}


class Event(NamedTuple):
    take: str
    size: str
    start: float
    caption: str


def made_takes(data, split, folder, brightness=1.0):
    """Write the takes into the folder, unless they are there, and return their events."""
    listing = folder / ".events.json"
    if not listing.exists():
        folder.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(SEEDS[split])
        photos, events = iter(_photos(data / "coco", SPLITS[split][0], rng)), []
        for kind in KINDS:
            starts = np.linspace(15, SECONDS - 18, EVENTS) + rng.uniform(-7, 7, EVENTS)
            starts[EVENTS // 2] = SECONDS / 2 - rng.uniform(0.5, 2.5)
            overlays = []
            for start, size in zip(starts, itertools.cycle(rng.permutation(list(SIZES)))):
                path, caption = next(photos)
                events.append(Event(kind, str(size), round(float(start), 2), caption))
                overlays.append(_overlay(read_still(path), SIZES[size], events[-1].start, rng))
            background = _background(kind, data, split, rng)
            _write(folder / f"{kind}.mp4", background, overlays, brightness, rng)
        listing.write_text(json.dumps(events))
    return [Event(*fields) for fields in json.loads(listing.read_text())]


def _photos(coco, split, rng):
    """Each with its first caption. They are as unlike as their labels allow."""

    def rows(name):
        with (coco / name).open(encoding="utf-8") as table:
            return list(csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]

    labels, captions = defaultdict(set), dict(reversed(rows("captions.tsv")))
    for image, concept in rows("labels.tsv"):
        labels[image].add(concept)
    left = [image for image, part, *_ in rows("images.tsv") if part == split and labels[image]]
    chosen, used = [], Counter()
    while len(chosen) < EVENTS * len(KINDS):
        chosen.append(min(left, key=lambda image: sum(used[label] for label in labels[image])))
        left.remove(chosen[-1])
        used.update(labels[chosen[-1]] - {"person"})
    return [(coco / "img" / image, captions[image]) for image in rng.permutation(chosen)]


def _overlay(photo, share, start, rng):
    """A function that draws the event: in any corner, still or zooming, at once or sliding in."""
    width, height = round(WIDTH * share), round(HEIGHT * share)
    right, low, zooms, slides = rng.integers(0, 2, 4)
    top = HEIGHT - height - 8 if low else 8

    def draw(picture, time):
        if 0 <= (age := time - start) < EVENT_SECONDS:
            rows, columns = (np.array(photo.shape[:2]) * zooms * age / 30).astype(int)
            part = photo[rows : len(photo) - rows, columns : photo.shape[1] - columns]
            part = cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA)
            inside = min(age, EVENT_SECONDS - age) / 0.8 if slides else 1
            edge = max(1, round((width + 8) * min(inside, 1)))
            shown, view = min(edge, width), picture[top : top + height]
            if right:
                view[:, WIDTH - edge : WIDTH - edge + shown] = part[:, :shown]
            else:
                view[:, edge - shown : edge] = part[:, -shown:]

    return draw


def _background(kind, data, split, rng):
    """A function from a time to a new picture."""
    _, names, people, traffic = SPLITS[split]
    packaged = {path.stem: path for path in packaged_photos()}
    photos = [cv2.resize(read_still(packaged[name]), (WIDTH, HEIGHT)) for name in names]
    if kind == "tripod":
        return lambda time: photos[0].copy()
    if kind == "water":
        x, y = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in (WIDTH, HEIGHT)))
        swell = np.clip(y - HEIGHT / 3, 0, None) / 24

        def water(time):
            wave = np.sin(y / 5 + x / 45 - 4.1 * time) + np.sin(y / 11 - x / 23 + 2.3 * time)
            bent = cv2.remap(photos[1], x + swell * wave, y + swell * wave / 2, cv2.INTER_LINEAR)
            light = cv2.merge([1 + swell * wave / 70] * 3)
            return cv2.multiply(bent, light, dtype=cv2.CV_8U)

        return water
    if kind in ("people", "traffic"):
        path = data / "videos" / f"{people if kind == 'people' else traffic}.mp4"
        shown = {int(frame.time * RATE): frame.rgb(WIDTH) for frame in frames(path, probe(path))}
        loop = [*shown.values(), *reversed(shown.values())]
        return lambda time: cv2.resize(loop[round(time * RATE) % len(loop)], (WIDTH, HEIGHT))
    if kind == "pan":
        wide = np.hstack([side for photo in photos[:3] for side in (photo, photo[:, ::-1])])
        speed = (wide.shape[1] - WIDTH) / SECONDS
        return lambda time: wide[:, int(time * speed) :][:, :WIDTH].copy()
    shakes = cv2.GaussianBlur(rng.normal(size=(SECONDS * RATE, 3)), (1, 25), 0, sigmaY=RATE / 2)
    shakes *= (12, 9, 0.8) / shakes.std(axis=0)  # pixels and degrees

    def handheld(time):
        *shift, angle = shakes[round(time * RATE)]
        view = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), angle, 1.2)
        view[:, 2] += shift
        return cv2.warpAffine(photos[0][:, ::-1], view, (WIDTH, HEIGHT), borderMode=2)

    return handheld


def _write(path, background, overlays, brightness, rng):
    grain = rng.normal(0, 4, (2 * HEIGHT, WIDTH, 3)).astype(np.int8)
    with av.open(path, "w") as container:
        options = {"preset": "superfast", "crf": "25", "threads": "1"}
        stream = container.add_stream("libx264", RATE, options, width=WIDTH, height=HEIGHT)
        for number in range(SECONDS * RATE):
            picture = background(number / RATE)
            for draw in overlays:
                draw(picture, number / RATE)
            noisy = cv2.add(picture, grain[rng.integers(HEIGHT) :][:HEIGHT], dtype=cv2.CV_8U)
            frame = av.VideoFrame.from_ndarray(
                cv2.convertScaleAbs(noisy, alpha=brightness), "rgb24"
            )
            frame.pts, frame.time_base = number, Fraction(1, RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
