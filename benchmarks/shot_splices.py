"""Splice real shots into videos whose transitions are known.

FFmpeg's xfade filter draws the transitions, so none comes from the code that trained the detector.
"""

import csv
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from shotdex.media.decode import frames
from shotdex.media.encode import write_video
from shotdex.media.probe import probe

RATE = 25
SIZE = (256, 144)
LONGEST_SOURCE = 150  # frames
WIPES = ("wipeleft", "wiperight", "wipeup", "wipedown", "circleopen", "radial", "diagtl")


class Boundary(NamedTuple):
    start: float
    end: float
    kind: str


class Labelled(NamedTuple):
    """A stretch of a video and all the boundaries in it, in seconds from its first frame."""

    path: Path
    start: float
    end: float
    boundaries: list[Boundary]


class Style(NamedTuple):
    shot_seconds: tuple[float, float]
    transitions: dict[str, tuple[float, float, float]]  # share, shortest and longest seconds
    liveliest: float  # the share of the shots, by amount of motion, to draw on


STYLES = {
    "splices": Style(
        (1.5, 4),
        {
            "cut": (0.4, 0, 0),
            "dissolve": (0.25, 0.3, 2),
            "fade": (0.17, 0.5, 2),
            "wipe": (0.18, 0.3, 1.5),
        },
        1.0,
    ),
    "fast-cut": Style((0.4, 2), {"cut": (0.55, 0, 0), "dissolve": (0.45, 0.7, 3)}, 0.5),
    "montage": Style((0.12, 0.6), {"cut": (0.6, 0, 0), "dissolve": (0.4, 0.8, 2.5)}, 0.7),
}


def labelled_videos(data, split):
    """Real edits. The labels are model-labelled, but for the news cuts, which are published."""
    with Path(__file__).with_name("shot_labels.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["split"] == split]
    return [
        Labelled(
            data / row["file"],
            float(row["start"]),
            float(row["end"]),
            [_boundary(text) for text in row["boundaries"].split()],
        )
        for row in rows
    ]


def _boundary(text):
    start, _, end = text.partition("-")
    return Boundary(float(start), float(end or start), "fade" if end else "cut")


def source_shots(videos):
    """Every unbroken stretch of 1.5 to 6 seconds, at our size and rate, stillest first."""
    shots = []
    for video in videos:
        times, pictures = [], []
        for frame in frames(video.path, probe(video.path), end=video.end + 1):
            times.append(frame.time)
            pictures.append(cv2.resize(frame.rgb(SIZE[0]), SIZE))
        edges = [(0, video.start), *video.boundaries, (video.end, 0)]
        for before, after in pairwise(edges):
            clock = times[0] + np.arange(before[1] + 0.1, after[0] - 0.1, 1 / RATE)
            shown = np.searchsorted(times, clock, "right") - 1
            for part in np.split(shown, range(LONGEST_SOURCE, len(shown), LONGEST_SOURCE)):
                if len(part) >= 1.5 * RATE:
                    shots.append(((video.path, before[1]), [pictures[i] for i in part]))
    return sorted(
        shots, key=lambda shot: np.median([cv2.norm(*pair) for pair in pairwise(shot[1][::3])])
    )


def splice(path, shots, style, count, rng):
    """Write a video with `count` transitions, and a camera flash in one shot out of four."""
    shots = shots[-int(len(shots) * style.liveliest) :]
    shares = [share for share, _, _ in style.transitions.values()]
    kinds = [*rng.choice(list(style.transitions), count, p=shares).tolist(), "cut"]
    pictures, boundaries, outgoing, previous = [], [], [], None
    for arriving_by, leaving_by in pairwise([None, *kinds]):
        lead, tail = len(outgoing), round(rng.uniform(*style.transitions[leaving_by][1:]) * RATE)
        body = round(rng.uniform(*style.shot_seconds) * RATE)
        needed = min(lead + body + tail, LONGEST_SOURCE)
        tail = min(tail, needed - lead - 3)
        fitting = [shot for shot in shots if shot[0] != previous and len(shot[1]) >= needed]
        previous, source = fitting[rng.integers(len(fitting))]
        clip = source[rng.integers(len(source) - needed + 1) :][:needed]
        if needed - lead - tail > 20 and rng.random() < 0.25:
            _flash(clip, rng.integers(lead + 8, needed - tail - 10), rng)
        if arriving_by:
            boundaries.append(
                Boundary(len(pictures) / RATE, (len(pictures) + lead) / RATE, arriving_by)
            )
        if lead:
            effects = {
                "dissolve": ["fade"],
                "fade": ["fadeblack", "fadeblack", "fadewhite"],
                "wipe": WIPES,
            }
            pictures += xfade(outgoing, clip[:lead], rng.choice(effects[arriving_by]))
        pictures += clip[lead : needed - tail]
        outgoing = clip[needed - tail :]
    write_video(path, pictures, RATE)
    return Labelled(path, 0, len(pictures) / RATE, boundaries)


def _flash(clip, at, rng):
    gain, lift = rng.uniform(1, 2), rng.uniform(50, 200)
    for i in range(at, at + rng.integers(1, 4)):
        clip[i] = cv2.convertScaleAbs(clip[i], alpha=gain, beta=lift)


def xfade(outgoing, incoming, effect):
    graph = av.filter.Graph()
    graph.threads = 1
    tick = Fraction(1, RATE)
    stream = f"video_size={SIZE[0]}x{SIZE[1]}:pix_fmt=rgb24:time_base={tick}:frame_rate={RATE}"
    sources = [graph.add("buffer", stream) for _ in range(2)]
    mixer = graph.add("xfade", f"transition={effect}:duration={len(outgoing) / RATE}")
    sink = graph.add("buffersink")
    for number, source in enumerate(sources):
        source.link_to(mixer, 0, number)
    mixer.link_to(sink)
    graph.configure()
    for source, pictures in zip(sources, (outgoing, incoming), strict=True):
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = number, tick
            source.push(frame)
        source.push(None)
    return [sink.pull().to_ndarray(format="rgb24") for _ in outgoing]
