"""Turn a plan into a video file."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from shotdex.errors import MediaError
from shotdex.evaluation.copy_queries.picture_edits import FRAME_RATE, Setting, edits_of, fill
from shotdex.evaluation.copy_queries.plan import SILENT, Excerpt, QueryPlan
from shotdex.evaluation.copy_queries.sound_edits import transform_sound
from shotdex.media.audio import filter_sound, read_sound
from shotdex.media.decode import frames
from shotdex.media.encode import SOUND_RATE, write_video
from shotdex.media.probe import probe

LONG_SIDE = 480
# The frame on show when an excerpt starts came before it.
_LOOK_BACK_SECONDS = 1.0


def write_query(plan: QueryPlan, path: Path, long_side: int = LONG_SIDE) -> None:
    """Write the query as an MP4 file; the same plan gives the same file."""
    main = plan.parts[plan.copied or 0]
    height, width = next(_shown(main, [0.0], long_side)).shape[:2]
    scale = long_side / max(width, height)
    size = (2 * round(width * scale / 2), 2 * round(height * scale / 2))

    pictures = _played(plan.parts, plan.speed, size)
    rng = np.random.default_rng(plan.seed)
    for make_edit in edits_of(plan.picture, rng):
        first = next(pictures)
        other = (picture for _ in itertools.count() for picture in _played([plan.other], 1.0, size))
        edit = make_edit(Setting(rng.spawn(1)[0], first.shape[1], first.shape[0], other))
        pictures = map(edit, itertools.chain([first], pictures))
    write_video(path, pictures, FRAME_RATE, None if plan.sound == SILENT else _sound(plan, rng))


def _played(parts: Sequence[Excerpt], speed: float, size: tuple[int, int]) -> Iterator[np.ndarray]:
    clock = np.arange(0, sum(part.length for part in parts), speed / FRAME_RATE)
    for part in parts:
        times = clock[(clock >= 0) & (clock < part.length)]
        yield from (fill(picture, size) for picture in _shown(part, times.tolist(), max(size)))
        clock = clock - part.length


def _shown(excerpt: Excerpt, times: Sequence[float], long_side: int) -> Iterator[np.ndarray]:
    """The picture on show at each of `times` into the excerpt."""
    info = probe(excerpt.path)
    coming = frames(excerpt.path, info, max(0.0, excerpt.start - _LOOK_BACK_SECONDS))
    current = next(coming, None)
    if current is None:
        raise MediaError(f"{excerpt.path} has no picture at {excerpt.start:g} s")
    following, picture = next(coming, None), None
    for time in times:
        while following is not None and following.time <= excerpt.start + time:
            current, following, picture = following, next(coming, None), None
        if picture is None:
            picture = current.rgb(long_side)
        yield picture


def _sound(plan: QueryPlan, rng: np.random.Generator) -> np.ndarray:
    sound = np.concatenate(
        [read_sound(p.path, probe(p.path), SOUND_RATE, p.start, p.end) for p in plan.parts]
    )
    if plan.speed != 1:
        sound = filter_sound(sound, SOUND_RATE, ("atempo", str(plan.speed)))
    return transform_sound(plan.sound, sound, rng)
