"""Concepts as directions among the image-text model's vectors."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotdex.inputs.names import Name, read_names
from shotdex.inputs.ontology import concept_key
from shotdex.models.image_text import Encoder

PROMPTS = (
    "a picture showing {} and other things",
    "a stock photo of {}, outdoors",
    "{} stock photo",
)


class ConceptVectors(NamedTuple):
    """(concepts, dimensions) each, less the general concepts' mean, which no concept is about."""

    asked: np.ndarray
    general: np.ndarray


@cache
def general_concepts() -> tuple[Name, ...]:
    """The list that we ship: the default concepts, and the yardstick for any other."""
    return tuple(read_names(Path(__file__).with_name("concepts.txt")))


def embed_concepts(encoder: Encoder, concepts: Sequence[Name]) -> ConceptVectors:
    """Each concept is embedded once on a machine."""

    def embedded(wordings: list[str]) -> np.ndarray:
        vectors = encoder.fixed_texts([p.format(words) for words in wordings for p in PROMPTS])
        return vectors.reshape(len(wordings), len(PROMPTS), -1).mean(axis=1)

    wordings = list(map(_wording, general_concepts()))
    general = embedded(wordings)
    known = dict(zip(wordings, general, strict=True))
    asked = [known[w] if w in known else embedded([w])[0] for w in map(_wording, concepts)]
    return ConceptVectors(np.array(asked) - general.mean(axis=0), general - general.mean(axis=0))


def _wording(concept: Name) -> str:
    description = concept.description.lower().rstrip(".")
    return ", ".join(filter(None, [concept_key(concept.name), description]))
