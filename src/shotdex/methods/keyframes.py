"""Keyframes' LBP and HSV histograms, which several published methods share.

Pass what `lbp_of` or `hsv_of` returns to a step, and read it there with `Part.features`.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from shotdex.methods.steps import step
from shotdex.shots.stored import keyframe_jpegs
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

if TYPE_CHECKING:
    from shotdex.methods.run import Run


def lbp_of(run: "Run") -> Artifact:
    """(keyframes, 256), or the collection's precomputed features called `lbp`."""
    return run.features("lbp", describe_keyframes_lbp(decoded=run.decoded))


def hsv_of(run: "Run") -> Artifact:
    """(keyframes, 162), or the collection's precomputed features called `hsv`."""
    return run.features("hsv", describe_keyframes_hsv(decoded=run.decoded))


@step(".npy", scope="batch", name="lbp", axes=("keyframe", "bin"))
def describe_keyframes_lbp(job: Job, decoded: Input) -> np.ndarray:
    from shotdex.features.lbp import LBP_BINS, lbp_feature

    return describe(keyframe_jpegs(decoded.path), lbp_feature, LBP_BINS)


@step(".npy", scope="batch", name="hsv", axes=("keyframe", "bin"))
def describe_keyframes_hsv(job: Job, decoded: Input) -> np.ndarray:
    return hsv_histograms(decoded.path)


def hsv_histograms(decoded: Path) -> np.ndarray:
    from shotdex.features.hsv import HSV_BINS, hsv_feature

    return describe(keyframe_jpegs(decoded), hsv_feature, HSV_BINS)


def describe(
    jpegs: Iterable[bytes], feature: Callable[[np.ndarray], np.ndarray], size: int | tuple[int, ...]
) -> np.ndarray:
    """(pictures, size) float32, even for no pictures."""
    from shotdex.media.jpeg import from_jpeg

    return np.fromiter((feature(from_jpeg(jpeg)) for jpeg in jpegs), np.dtype((np.float32, size)))
