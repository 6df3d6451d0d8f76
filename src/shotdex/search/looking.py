"""The picture side of a search: from topics and conditions to scores."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from shotdex.errors import UserError
from shotdex.features.encoder import Encoder
from shotdex.inputs.topics import Topic
from shotdex.library.artifacts import Artifact
from shotdex.library.shot_table import shot_number
from shotdex.search.asking import Query, Scores
from shotdex.search.index import SearchIndex
from shotdex.search.queries import embed_topics
from shotdex.search.strength import STANDARDISED, Scale
from shotdex.search.syntax import Conditions

# A library without keyframes has no scores.
Scored = tuple[Scores | None, Scale]


class PictureSearch:
    """`decoded` is the artifact whose keyframes the index holds."""

    def __init__(self, artifact: Artifact, folder: Path, threads: int | None) -> None:
        self.index = SearchIndex(folder)
        self.encoder = Encoder(self.index.source, threads)
        # A model loads anew for each thread, which one sentence would not repay.
        self.for_one = self.encoder if threads == 1 else Encoder(self.index.source, 1)
        self.decoded = artifact.inputs["shots"].inputs["decoded"]

    def scores(self, topics: Sequence[Topic], conditions: Conditions) -> Iterator[Scored]:
        """For each topic, its scores and their scale. Right hits count as examples."""
        right, wrong = self._vectors_of(conditions.right), self._vectors_of(conditions.wrong)
        if not right and conditions.right:
            raise UserError("the shots marked right have no pictures")
        encoder = self.for_one if len(topics) == 1 and not topics[0].examples else self.encoder
        excluded = list(encoder.texts(conditions.excluded)) if conditions.excluded else []
        asking = [topic for topic in topics if topic.text.strip() or topic.examples or not right]
        embedded = embed_topics(asking, encoder, self.decoded.settings)
        for topic in topics:
            bare = right and not (topic.text.strip() or topic.examples)
            sentence, examples = (None, []) if bare else next(embedded)
            query = Query(sentence, examples + right, excluded, wrong)
            if len(self.index.shots):
                yield Scores(self.index, query), STANDARDISED if query.examples else self._scale
            else:
                yield None, Scale()

    @cached_property
    def _scale(self) -> Scale:
        return Scale.of(self.index.scorer.appeal)

    def _vectors_of(self, shots: Collection[str]) -> list[np.ndarray]:
        """The keyframe vectors of each of these shots that has any."""
        found = []
        for shot in shots:
            if (number := shot_number(self.index.shot_table, shot)) is None:
                raise UserError(f"the library has no shot {shot!r}; give an id as hits show it")
            rows = self.index.rows_of(np.array([number]))
            found += [self.index.vectors.floats(rows)] if len(rows) else []
        return found
