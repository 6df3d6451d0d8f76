"""Embed a topic's words and examples."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from shotdex.errors import UserError
from shotdex.features.encoder import Encoder
from shotdex.inputs.topics import Topic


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
            from shotdex.search.examples import example_pictures  # words alone need no decoder

            examples.append(encoder.pictures(example_pictures(example, keyframe_settings)))
        yield next(sentences) if topic.text.strip() else None, examples
