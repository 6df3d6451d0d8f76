"""What the tag methods share: their questions, their examples, and the form of their answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from shotdex.inputs.labels import Label
from shotdex.inputs.names import Name
from shotdex.methods.part import Part
from shotdex.methods.run import RunSettings
from shotdex.store.jobs import Input

Rankings = dict[str, list[tuple[str, float]]]


class TagRunSettings(RunSettings):
    depth: int = Field(default=2000, ge=1)
    """How many shots a concept's ranking holds."""


def concepts_as_json(concepts: Sequence[Name]) -> list[dict[str, Any]]:
    """The form of a tag method's `run.queries`. Concepts without ids are numbered from 1."""
    has_ids = len({concept.id for concept in concepts} - {None}) == len(concepts)
    return [
        {"id": c.id if has_ids else str(number), "text": c.name, "description": c.description}
        for number, c in enumerate(concepts, 1)
    ]


def load_concepts(queries: Input) -> list[Name]:
    return [Name(query["text"], query["description"], query["id"]) for query in queries.load()]


def load_labels(labels: Input) -> list[Label]:
    return [Label(**row) for row in labels.load()]


def rankings(part: Part, concepts: Sequence[Name], scores: np.ndarray, depth: int) -> Rankings:
    """A method's answer, from (items, concepts) scores."""
    return {str(c.id): part.ranking(scores[:, n], depth) for n, c in enumerate(concepts)}
