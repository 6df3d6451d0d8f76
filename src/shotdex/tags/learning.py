"""Fit concepts to labelled examples, once, so that any shots can then be scored alike."""

from typing import NamedTuple

import numpy as np

from shotdex.tags.calibration import Scaling
from shotdex.tags.classifier import Classifier, typical
from shotdex.tags.footage import Footage
from shotdex.tags.labelling import NEGATIVE, POSITIVE, Labelled
from shotdex.tags.zero_shot import LOG_ODDS_PER_DEVIATION, USUAL_THRESHOLD, Detectors

# How many keyframes, evenly spaced, stand for the library.
SAMPLE = 2048


class Examples(NamedTuple):
    """A row an example. `items` is its number among those being tagged, or -1."""

    vectors: np.ndarray
    colours: np.ndarray
    verdicts: np.ndarray
    items: np.ndarray

    @classmethod
    def of(cls, footage: Footage, labelled: Labelled) -> "Examples":
        """An item's keyframes count as one example."""
        vectors = footage.mean(footage.vectors)[labelled.items]
        colours = footage.mean(footage.colours)[labelled.items]
        return cls(vectors, colours, labelled.verdicts, np.full_like(labelled.items, -1))


class Learnt:
    """`taught` says which concepts have a positive example. `sample` is of the library."""

    def __init__(self, examples: Examples, detectors: Detectors, sample: Footage) -> None:
        self._examples, self.taught = examples, (examples.verdicts == POSITIVE).any(axis=0)
        centres = (
            typical(examples.vectors, sample.vectors),
            typical(examples.colours, sample.colours),
        )
        of_examples, of_sample = (
            _deviations(detectors.log_odds(side.vectors)[:, : len(self.taught)])
            for side in (examples, sample)
        )
        self._classifier = Classifier(
            examples.vectors, examples.colours, of_examples, examples.verdicts, centres
        )
        usual = self._classifier.scores(sample.vectors, sample.colours, of_sample)
        self._scaling = Scaling.fit(usual, self._classifier.held_out_scores, examples.verdicts)

    def log_odds(
        self, footage: Footage, zero_shot: np.ndarray, numbers: np.ndarray | None
    ) -> np.ndarray:
        """(items, concepts), given the keyframes' zero-shot log odds and the items' numbers."""
        scores = self._classifier.scores(footage.vectors, footage.colours, _deviations(zero_shot))
        log_odds = footage.pooled(self._scaling.log_odds(scores))
        if numbers is not None:
            _, items, rows = np.intersect1d(numbers, self._examples.items, return_indices=True)
            # What was labelled is known, and an example's silence must not count against it.
            verdicts = self._examples.verdicts[rows]
            held_out = self._scaling.log_odds(self._classifier.held_out_scores[rows])
            known = [verdicts == POSITIVE, verdicts == NEGATIVE]
            log_odds[items] = np.select(known, [np.inf, -np.inf], held_out)
        return log_odds


def learn(examples: Examples, detectors: Detectors, sample: Footage) -> Learnt | None:
    """None if there is nothing to learn, or nothing to tag."""
    has_positives = (examples.verdicts == POSITIVE).any()
    return Learnt(examples, detectors, sample) if has_positives and len(sample.vectors) else None


def _deviations(log_odds: np.ndarray) -> np.ndarray:
    return log_odds / LOG_ODDS_PER_DEVIATION + USUAL_THRESHOLD
