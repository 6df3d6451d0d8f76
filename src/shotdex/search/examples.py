"""The keyframes of an example picture or clip, as indexing would choose them."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from shotdex.errors import UserError
from shotdex.inputs.topics import Example
from shotdex.library.walk import signature
from shotdex.media.jpeg import from_jpeg
from shotdex.models.image_text import Encoder
from shotdex.shots.files import find_shots
from shotdex.shots.tasks import KeyframeSettings
from shotdex.storage import digest

# A film given as an example would otherwise take as long as indexing it.
_MAX_KEYFRAMES = 32


def example_vectors(example: Example, encoder: Encoder, settings: Mapping[str, Any]) -> np.ndarray:
    """Remembered, since the web page asks again with each change of words or feedback."""
    version = example.path.exists() and signature(example.path.stat())
    kept = _place_for(example, version, encoder.folder, digest(settings))
    if not kept:
        kept.append(encoder.pictures(example_pictures(example, settings)))
    return kept[0]


@lru_cache(maxsize=64)
def _place_for(*key: object) -> list[np.ndarray]:
    return []


def example_pictures(example: Example, settings: Mapping[str, Any]) -> list[np.ndarray]:
    """RGB keyframes of the example, or of its span if it has one."""
    start, end = example.start or 0.0, math.inf if example.end is None else example.end
    span = None if example.start is None and example.end is None else (start, max(end, start + 0.5))
    [found] = find_shots([example.path], KeyframeSettings(**settings), span=span)
    if not found.keyframes:
        raise UserError(f"{example.path}: {found.problem or 'shows nothing but black'}")
    step = math.ceil(len(found.keyframes) / _MAX_KEYFRAMES)
    return [from_jpeg(keyframe.jpeg) for keyframe in found.keyframes[::step]]
