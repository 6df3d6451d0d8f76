"""The picture side of a search: a score for every keyframe of the library."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from shotdex.errors import UserError
from shotdex.features.encoder import Encoder
from shotdex.inputs.topics import Topic
from shotdex.library.artifacts import Artifact
from shotdex.library.database import reading
from shotdex.search.feedback import exclusion_penalty, wrong_penalty
from shotdex.search.index import SearchIndex
from shotdex.search.queries import embed_topics
from shotdex.search.scoring import keyframe_scores
from shotdex.search.strength import STANDARDISED, Scale
from shotdex.search.syntax import Conditions

Scored = tuple[np.ndarray, Scale]


class PictureSearch:
    def __init__(self, artifact: Artifact, folder: Path, threads: int | None) -> None:
        self.index = SearchIndex.load(folder)
        self.encoder = Encoder(self.index.source, threads)
        self._keyframe_settings = artifact.inputs["shots"].inputs["decoded"].settings

    def scores(self, topics: Sequence[Topic], conditions: Conditions) -> Iterator[Scored]:
        """For each topic, (keyframes,) scores and their scale. Right hits count as examples."""
        right = self._vectors_of(conditions.right)
        if not right and conditions.right:
            raise UserError("the shots marked right have no pictures")
        asking = [topic for topic in topics if topic.text.strip() or topic.examples or not right]
        embedded = embed_topics(asking, self.encoder, self._keyframe_settings)
        for topic in topics:
            bare = right and not (topic.text.strip() or topic.examples)
            sentence, examples = (None, []) if bare else next(embedded)
            yield self._scored(sentence, examples + right, conditions)

    def _scored(
        self, sentence: np.ndarray | None, examples: list[np.ndarray], conditions: Conditions
    ) -> Scored:
        vectors = self.index.vectors
        if not len(vectors):
            return np.empty(0), Scale()
        scores = keyframe_scores(vectors, self.index.scorer, sentence, examples)
        spread = float(scores.std())
        if conditions.excluded:
            excluded = self.encoder.texts(conditions.excluded)
            scores = scores - spread * exclusion_penalty(vectors, sentence, excluded)
        if wrong := self._vectors_of(conditions.wrong):
            scores = scores - spread * wrong_penalty(vectors, wrong)
        return scores, STANDARDISED if examples else self._scale

    def shots_of(self, videos: Collection[str]) -> np.ndarray:
        """For each shot, whether it is in one of these videos."""
        with reading(self.index.shot_table) as table:
            query = "SELECT video, count(*) FROM shots GROUP BY video ORDER BY min(number)"
            counts = dict(table.execute(query))
        return np.repeat(np.array([video in videos for video in counts], bool), [*counts.values()])

    @cached_property
    def _scale(self) -> Scale:
        return Scale.of(self.index.scorer.appeal)

    def _vectors_of(self, shots: Collection[str]) -> list[np.ndarray]:
        """The keyframe vectors of each of these shots that has any."""
        found = []
        with reading(self.index.shot_table) as table:
            for shot in shots:
                name = shot.encode(errors="replace").decode()
                row = table.execute("SELECT number FROM shots WHERE id = ?", [name]).fetchone()
                if row is None:
                    raise UserError(f"the library has no shot {shot!r}; give an id as hits show it")
                first, last = self.index.shots.searchsorted([row[0], row[0] + 1])
                found += [self.index.vectors[first:last]] if first < last else []
        return found
