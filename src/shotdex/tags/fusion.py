"""The default tagger: names, examples, motion and text, as one probability.

`Task.scores` is the one function that scores shots, for the command and for a run alike.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotdex.inputs.names import Name
from shotdex.inputs.ontology import Ontology
from shotdex.methods.part import Part
from shotdex.models.concepts import ConceptVectors
from shotdex.tags.calibration import calibrated, probability
from shotdex.tags.classifier import Classifier, typical
from shotdex.tags.footage import Footage, middle_rows
from shotdex.tags.labelling import NEGATIVE, POSITIVE, Labelled
from shotdex.tags.motion import liveliness, motion_log_odds
from shotdex.tags.relations import consistent
from shotdex.tags.zero_shot import ZeroShotScorer, in_order_of


@dataclass(frozen=True)
class Switches:
    """What the tagger draws on."""

    labels: bool = True
    """Learn from labels, if there are any."""
    all_keyframes: bool = True
    """Pool a shot's keyframes; otherwise take the middle one."""
    neighbours: bool = True
    """Blend a picture's score with those of the pictures most like it."""
    motion: bool = True
    """Count motion for an action, and stillness against it."""
    mentions: bool = True
    """Count a concept's name in titles, descriptions, subtitles and speech."""
    ontology: bool = True
    """Apply the ontology to labels and scores."""


SWITCH_NAMES = tuple(switch.name for switch in fields(Switches))


class Examples(NamedTuple):
    """A row an example. `items` is its number in the footage being tagged, or -1."""

    vectors: np.ndarray
    colours: np.ndarray
    verdicts: np.ndarray
    items: np.ndarray

    @classmethod
    def of(cls, footage: Footage, labelled: Labelled, is_tagged: bool = False) -> "Examples":
        """An item's keyframes count as one example."""
        vectors = footage.mean(footage.vectors)[labelled.items]
        colours = footage.mean(footage.colours)[labelled.items]
        items = labelled.items if is_tagged else np.full_like(labelled.items, -1)
        return cls(vectors, colours, labelled.verdicts, items)


class Task(NamedTuple):
    """`scored` are the `asked` concepts, then those that bear on them."""

    asked: list[Name]
    scored: list[Name]
    vectors: ConceptVectors
    ontology: Ontology
    switches: Switches
    examples: Examples | None
    notes: list[str]

    def scores(
        self,
        footage: Footage,
        part: Part,
        passages: Path | None,
        speeds: Callable[[], np.ndarray] | None,
        own: np.ndarray | slice = slice(None),
    ) -> np.ndarray:
        """(part's items, asked concepts). Those are the `own` items of the footage."""
        mentions = None
        if self.switches.mentions and passages:
            from shotdex.tags.mentions import mention_log_odds

            mentions = np.zeros((footage.items, len(self.scored)), np.float32)
            mentions[own] = mention_log_odds(part, passages, self.scored)
        found = tag_probabilities(
            footage, self.vectors, self.switches, self.examples, speeds, mentions
        )
        return consistent(found[own], self.scored, self.ontology)[:, : len(self.asked)]


def tag_probabilities(
    footage: Footage,
    concepts: ConceptVectors,
    switches: Switches,
    examples: Examples | None = None,
    motion: Callable[[], np.ndarray] | None = None,
    mentions: np.ndarray | None = None,
) -> np.ndarray:
    """(items, concepts); zero for an item without keyframes.

    `motion` gives each keyframe's speed, and is called only if some concept is an action.
    `mentions` is what text adds to the log odds.
    """
    log_odds = np.full((footage.items, len(concepts.asked)), -np.inf, np.float32)
    if not len(footage.vectors):
        return np.zeros_like(log_odds)
    rows = slice(None) if switches.all_keyframes else middle_rows(footage.item_of)
    footage = footage.take(rows)
    scorer = ZeroShotScorer(concepts, footage.vectors, switches.neighbours)
    zero_shot, pictured = scorer.ranking_scores(footage.vectors), np.unique(footage.item_of)
    alone = footage.pooled(scorer.log_odds(footage.vectors))
    log_odds[pictured] = in_order_of(footage.pooled(zero_shot)[pictured], alone[pictured])
    if examples is not None and (taught := (examples.verdicts == POSITIVE).any(axis=0)).any():
        learnt = _learn(footage, examples, scorer, zero_shot)
        log_odds[np.ix_(pictured, taught)] = learnt[np.ix_(pictured, taught)]

    if switches.motion and motion and (lively := liveliness(scorer.asked, scorer.general)).any():
        log_odds += np.outer(footage.mean(motion_log_odds(motion()[rows])), lively)
    if mentions is not None:
        log_odds += mentions
    result = np.where(np.isfinite(log_odds), probability(log_odds), np.float32(0))
    if examples is not None:  # what was labelled is known
        tagged = examples.items >= 0
        items, verdicts = examples.items[tagged], examples.verdicts[tagged]
        judged = [verdicts == POSITIVE, verdicts == NEGATIVE]
        result[items] = np.select(judged, [1, 0], result[items])
    return result


def _learn(
    footage: Footage, examples: Examples, scorer: ZeroShotScorer, zero_shot: np.ndarray
) -> np.ndarray:
    centres = typical(examples.vectors, footage.vectors), typical(examples.colours, footage.colours)
    named = scorer.ranking_scores(examples.vectors)
    classifier = Classifier(examples.vectors, examples.colours, named, examples.verdicts, centres)
    scores = footage.pooled(classifier.scores(footage.vectors, footage.colours, zero_shot))
    learnt, held_out = calibrated(scores, classifier.held_out_scores, examples.verdicts)
    # An example's own silence on a concept must not count against it.
    tagged = examples.items >= 0
    learnt[examples.items[tagged]] = held_out[tagged]
    return learnt
