"""Decide what each query holds. Nothing here touches a picture."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shotdex.errors import UserError
from shotdex.media.probe import probe

# In TRECVID's order: its T1-T6, T8 and T10. The last three are our own.
PICTURE_TRANSFORMATIONS = (
    "camcording",
    "picture-in-picture",
    "pattern",
    "re-encoding",
    "gamma",
    "lower-quality",
    "post-production",
    "mix",
    "repost",
    "feed-repost",
    "screen-recording",
)
# In TRECVID's order, 1 to 7.
SOUND_TRANSFORMATIONS = (
    "unchanged",
    "mp3",
    "mp3-companded",
    "band-limited",
    "speech",
    "speech-compressed",
    "speech-band-passed",
)
SILENT = "silent"
QUERY_TYPES = ("alone", "embedded", "unrelated")

_PADDING_SECONDS = (1.5, 4.0)
_REPOST_SPEEDS, _FEED_SPEEDS = (0.8, 1.25), (0.85, 1.2)
# A base query draws this many seeds and derives the rest, so a new transformation moves no excerpt.
_DRAWN_SEEDS = 9


@dataclass(frozen=True)
class Excerpt:
    path: Path
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Truth:
    """The query's `query_start` to `query_end` shows `video` from `start` to `end`."""

    query_start: float
    query_end: float
    video: Path
    start: float
    end: float


@dataclass(frozen=True)
class QueryPlan:
    """`parts` play in turn at `speed`; the one at `copied` is the reference footage.

    `other` is the second picture of a picture in picture.
    """

    name: str
    query_type: str
    picture: str
    sound: str
    parts: tuple[Excerpt, ...]
    copied: int | None
    other: Excerpt
    speed: float
    seed: int

    @property
    def duration(self) -> float:
        return sum(part.length for part in self.parts) / self.speed

    @property
    def truth(self) -> Truth | None:
        if self.copied is None:
            return None
        copy = self.parts[self.copied]
        before = sum(part.length for part in self.parts[: self.copied])
        return Truth(
            before / self.speed,
            (before + copy.length) / self.speed,
            copy.path,
            copy.start,
            copy.end,
        )


def plan_queries(
    references: Sequence[Path],
    unrelated: Sequence[Path],
    count: int,
    seed: int = 0,
    lengths: tuple[float, float] = (4.0, 10.0),
) -> list[QueryPlan]:
    """Plan `count` silent base queries, each under every picture transformation.

    The query types take turns, and so do the videos. No footage of `unrelated` may be among
    the references.
    """
    rng = np.random.default_rng(seed)
    sources = itertools.cycle(_long_enough(references, lengths[0], "reference", rng))
    fillers = itertools.cycle(_long_enough(unrelated, lengths[0], "unrelated", rng))
    plans = []
    for base, query_type in zip(range(count), itertools.cycle(QUERY_TYPES)):
        parts = [_excerpt(next(fillers if query_type == "unrelated" else sources), lengths, rng)]
        copied = {"alone": 0, "embedded": 1}.get(query_type)
        if query_type == "embedded":
            before, after = (_excerpt(next(fillers), _PADDING_SECONDS, rng) for _ in range(2))
            parts = [before, *parts, after]
        other, speed = next(fillers), rng.uniform(*_REPOST_SPEEDS)
        seeds = rng.integers(2**31, size=_DRAWN_SEEDS).tolist()
        derived = np.random.default_rng(seeds)
        speeds = {"repost": speed, "feed-repost": float(derived.choice(_FEED_SPEEDS))}
        seeds += derived.integers(2**31, size=len(PICTURE_TRANSFORMATIONS) - len(seeds)).tolist()
        plans += [
            QueryPlan(
                name=f"q{base:04}.{picture}.{SILENT}",
                query_type=query_type,
                picture=picture,
                sound=SILENT,
                parts=tuple(parts),
                copied=copied,
                other=other,
                speed=speeds.get(picture, 1.0),
                seed=own_seed,
            )
            for picture, own_seed in zip(PICTURE_TRANSFORMATIONS, seeds, strict=True)
        ]
    return plans


def _long_enough(
    paths: Sequence[Path], seconds: float, role: str, rng: np.random.Generator
) -> list[Excerpt]:
    """The whole of each video that lasts `seconds`, shuffled."""
    infos = ((path, probe(path)) for path in sorted(paths))
    videos = [
        Excerpt(path, 0.0, info.duration)
        for path, info in infos
        if info.kind == "video" and info.duration >= seconds
    ]
    if not videos:
        raise UserError(f"no {role} video lasts the {seconds:g} s that a query needs")
    return [videos[index] for index in rng.permutation(len(videos))]


def _excerpt(video: Excerpt, lengths: tuple[float, float], rng: np.random.Generator) -> Excerpt:
    length = min(rng.uniform(*lengths), video.length)
    start = rng.uniform(0, video.length - length)
    return Excerpt(video.path, round(start, 3), round(start + length, 3))
