"""Pass topics to steps, and embed their words and examples."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shotdex.errors import UserError
from shotdex.inputs.topics import Example, Topic
from shotdex.methods.given import file_reference
from shotdex.models.image_text import Encoder
from shotdex.store.jobs import Input


def topics_as_json(topics: Sequence[Topic]) -> list[dict[str, Any]]:
    """The form in which a search method's steps get their `run.queries`."""
    return [
        {
            "id": topic.id,
            "text": topic.text,
            "examples": [
                file_reference(e.path) | {"start": e.start, "end": e.end} for e in topic.examples
            ],
        }
        for topic in topics
    ]


def load_topics(queries: Input) -> list[Topic]:
    return [
        Topic(
            topic["id"],
            topic["text"],
            tuple(Example(Path(e["path"]), e["start"], e["end"]) for e in topic["examples"]),
        )
        for topic in queries.load()
    ]


def embed_topics(
    topics: Sequence[Topic], encoder: Encoder, keyframe_settings: Mapping[str, Any]
) -> Iterator[tuple[np.ndarray | None, list[np.ndarray]]]:
    """For each topic, the vector of its words if it has any, and the vectors of each example."""
    worded = [topic.text for topic in topics if topic.text.strip()]
    sentences = iter(encoder.texts(worded) if worded else ())
    for topic in topics:
        if not topic.text.strip() and not topic.examples:
            raise UserError(f"topic {topic.id} has neither words nor examples")
        examples = []
        for example in topic.examples:
            from shotdex.search.examples import example_vectors  # words alone need no decoder

            examples.append(example_vectors(example, encoder, keyframe_settings))
        yield next(sentences) if topic.text.strip() else None, examples
