"""Score keyframes for a sentence, in their context and with a correction for hubness.

A sentence often describes a scene that spans several shots, so each keyframe's vector is blended
with the mean of those around it. Some pictures, called hubs, resemble most sentences and would
crowd every ranking; part of their similarity to the nearest generic sentences is taken off.
A few words name what one picture shows, and may be generic themselves, so they get less of both.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

CONTEXT_SECONDS = 15.0
CONTEXT_SHARE = 0.5
NEAREST_GENERIC = 12
HUBNESS_WEIGHT = 0.9
FLOOR = 1e-6

_BLOCK = 4096
# Up to the first number of words a query is a name, and from the second on a description.
_NAME_WORDS, _DESCRIPTION_WORDS = 4, 7
_HUBNESS_SHARE_OF_NAME = 0.6
# As a share of what its caption adds to a picture's cosine.
_MARGIN_OF_DESCRIPTION = 0.25
# Thai and Chinese have no spaces, and words of about five and two characters.
_WORD = re.compile(r"[\u0e00-\u0eff]{1,5}|[\u3040-\u9fff]{1,2}|\w+")


class Weights(NamedTuple):
    """Blending takes at most `margin` off a keyframe's own cosine, so it buries no short shot."""

    hubness: float = HUBNESS_WEIGHT
    margin: float = math.inf

    @classmethod
    def of(cls, words: str, caption_gain: float, hubness: float = HUBNESS_WEIGHT) -> "Weights":
        count = len(_WORD.findall(words))
        detail = float(np.interp(count, [_NAME_WORDS, _DESCRIPTION_WORDS], [0, 1]))
        share = _HUBNESS_SHARE_OF_NAME + (1 - _HUBNESS_SHARE_OF_NAME) * detail
        return cls(hubness * share, _MARGIN_OF_DESCRIPTION * caption_gain * detail)

    def scores(self, own: np.ndarray, blended: np.ndarray, hubness: np.ndarray) -> np.ndarray:
        return np.maximum(blended, own - self.margin) - self.hubness * hubness


class Scorer(NamedTuple):
    """Keyframe i's context is rows `first[i]:last[i]`; `length[i]` is its blend's norm."""

    first: np.ndarray
    last: np.ndarray
    length: np.ndarray
    hubness: np.ndarray

    def scores(self, similarities: np.ndarray, weights: Weights) -> np.ndarray:
        """Scores for (keyframes,) dot products with a sentence's vector."""
        blended = _blend(similarities, slice(None), self.first, self.last)
        return weights.scores(similarities, blended / self.length, self.hubness)


def fit_scorer(
    vectors: np.ndarray,
    videos: np.ndarray,
    times: np.ndarray,
    generic: np.ndarray,
    context_seconds: float = CONTEXT_SECONDS,
) -> Scorer:
    """`vectors` is (keyframes, dimensions), sorted by the integers in `videos`, then by `times`."""
    # Far enough apart that no context reaches into another video.
    clock = np.maximum.accumulate(videos * (times.max(initial=0) + 2 * context_seconds + 1) + times)
    first = np.searchsorted(clock, clock - context_seconds, "left")
    last = np.searchsorted(clock, clock + context_seconds, "right")
    length, hubness = np.empty((2, len(vectors)), np.float32)
    for block, blended in blends(vectors, first, last):
        length[block] = np.linalg.norm(blended, axis=1)
        hubness[block] = hubness_of(blended.astype(np.float32), generic) / length[block]
    return Scorer(first, last, length, hubness)


def hubness_of(vectors: np.ndarray, generic: np.ndarray) -> np.ndarray:
    return np.sort(vectors @ generic.T, axis=1)[:, -NEAREST_GENERIC:].mean(axis=1)


def blends(
    vectors: np.ndarray, first: np.ndarray, last: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """Blocks of rows, with their vectors blended with their contexts."""
    for start in range(0, len(vectors), _BLOCK):
        block = slice(start, min(start + _BLOCK, len(vectors)))
        low, high = first[block.start], last[block.stop - 1]
        own = slice(block.start - low, block.stop - low)
        yield block, _blend(vectors[low:high], own, first[block] - low, last[block] - low)


def keyframe_scores(
    vectors: np.ndarray,
    scorer: Scorer,
    sentence: np.ndarray | None,
    examples: Sequence[np.ndarray],
    hubness_weight: float = HUBNESS_WEIGHT,
) -> np.ndarray:
    """Scores for a sentence's vector, for examples of (keyframes, dimensions) each, or both."""
    evidence = (
        [] if sentence is None else [scorer.scores(vectors @ sentence, Weights(hubness_weight))]
    )
    if len(examples):
        evidence.append(example_scores([(vectors @ example.T).max(axis=1) for example in examples]))
    return evidence[0] if len(evidence) == 1 else np.mean(list(map(standardised, evidence)), axis=0)


def example_scores(nearest: Sequence[np.ndarray]) -> np.ndarray:
    """Being like any one example counts for much, and being like all of them for the rest."""
    return (np.max(nearest, axis=0) + np.mean(nearest, axis=0)) / 2


def standardised(scores: np.ndarray, usual: np.ndarray | None = None) -> np.ndarray:
    """In deviations from the mean of the `usual` scores, by default of these."""
    usual = scores if usual is None else usual
    return (scores - usual.mean()) / deviation(usual) if len(usual) else scores


def deviation(scores: np.ndarray) -> float:
    return max(float(scores.std()), 1e-9)


def _blend(values: np.ndarray, own: slice, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Linear, so it serves for vectors when indexing and for their dot products when asked."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, dtype=np.float64, out=sums[1:])
    context = ((sums[last] - sums[first]).T / (last - first)).T
    return (1 - CONTEXT_SHARE) * values[own] + CONTEXT_SHARE * context


def min_max(scores: np.ndarray) -> np.ndarray:
    """From `FLOOR` to 1. If all listed items score alike, they score 1."""
    listed = scores[np.isfinite(scores)]
    if not len(listed) or not (spread := np.ptp(listed)):
        return np.where(np.isfinite(scores), 1, FLOOR)
    return np.maximum((scores - listed.min()) / spread, FLOOR)
