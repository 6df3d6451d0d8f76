"""The picture side of a search: from topics and conditions to scores."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from shotdex.errors import UserError
from shotdex.inputs.topics import Topic
from shotdex.models.image_text import Encoder
from shotdex.search.index import SearchIndex
from shotdex.search.keyframe_scoring import Query, Scores
from shotdex.search.queries import embed_topics
from shotdex.search.score_fusion import STANDARDISED, Scale
from shotdex.search.scoring import HUBNESS_WEIGHT
from shotdex.search.syntax import Conditions
from shotdex.shots.stages import detect_shots_and_keyframes
from shotdex.shots.table import shot_number
from shotdex.store.artifacts import Artifact

# A library without keyframes has no scores.
Scored = tuple[Scores | None, Scale]


class VisualSearch:
    """`decoded` is the artifact whose keyframes the index holds."""

    def __init__(
        self,
        artifact: Artifact,
        folder: Path,
        threads: int | None,
        hubness_weight: float = HUBNESS_WEIGHT,
    ) -> None:
        self.index = SearchIndex(folder, hubness_weight)
        self.encoder = Encoder(self.index.source, threads)
        # A model loads anew for each thread, which one sentence would not repay.
        self.for_one = self.encoder if threads == 1 else Encoder(self.index.source, 1)
        self.decoded = next(
            a for a in artifact.upstream().values() if a.is_of(detect_shots_and_keyframes)
        )

    def scores(self, topics: Sequence[Topic], conditions: Conditions) -> Iterator[Scored]:
        """For each topic, its scores and their scale. Right hits count as examples."""
        right, wrong = self._vectors_of(conditions.right), self._vectors_of(conditions.wrong)
        if not right and conditions.right:
            raise UserError("the shots marked right have no pictures")
        encoder = self.for_one if len(topics) == 1 and not topics[0].examples else self.encoder
        excluded = list(encoder.texts(conditions.excluded)) if conditions.excluded else []
        # Right hits alone are enough of a query.
        filled = [topic for topic in topics if topic.text.strip() or topic.examples or not right]
        embedded = embed_topics(filled, encoder, self.decoded.settings)
        for topic in topics:
            bare = right and not (topic.text.strip() or topic.examples)
            sentence, examples = (None, []) if bare else next(embedded)
            yield self.scored(Query(sentence, examples + right, excluded, wrong))

    def scored(self, query: Query) -> Scored:
        if not len(self.index.shots):
            return None, Scale()
        return Scores(self.index, query), STANDARDISED if query.examples else self._scale

    @cached_property
    def _scale(self) -> Scale:
        return Scale.of(self.index.scorer.hubness, self.index.hubness_weight)

    def _vectors_of(self, shots: Collection[str]) -> list[np.ndarray]:
        """The keyframe vectors of each of these shots that has any."""
        found = []
        for shot in shots:
            if (number := shot_number(self.index.shot_table, shot)) is None:
                raise UserError(f"the library has no shot {shot!r}; give an id as hits show it")
            rows = self.index.rows_of(np.array([number]))
            found += [self.index.vectors.floats(rows)] if len(rows) else []
        return found
