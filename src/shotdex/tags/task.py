"""What to tag with, and the one function that scores shots for the command and for a run alike."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotdex.inputs.names import Name
from shotdex.inputs.ontology import Ontology
from shotdex.methods.part import Part
from shotdex.models.concepts import ConceptVectors
from shotdex.tags.footage import Footage
from shotdex.tags.fusion import Examples, Switches, tag_probabilities
from shotdex.tags.relations import consistent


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
