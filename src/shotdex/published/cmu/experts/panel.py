"""The experts that a run can name: plan their steps, and read what they say."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np

from shotdex.methods.part import Part
from shotdex.methods.run import Run, RunSettings
from shotdex.published.cmu.experts.commercials import plan_commercials
from shotdex.published.cmu.experts.face_matching import plan_face_matching
from shotdex.published.cmu.experts.keyframes import COLUMNS
from shotdex.published.cmu.experts.people import plan_people
from shotdex.published.cmu.experts.similarity import plan_similarity
from shotdex.published.cmu.experts.text import SOURCES, plan_text_experts
from shotdex.published.waseda.method import Parameters as WasedaParameters
from shotdex.published.waseda.method import plan as plan_waseda
from shotdex.search import pictures
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input


def _plan_pictures(run: Run) -> Artifact:
    return pictures.plan(replace(run, parameters=pictures.Parameters(**_shared(run))))


def _plan_concepts(run: Run) -> Artifact:
    settings = WasedaParameters(**_shared(run), **dict(run.parameters.concepts))
    return plan_waseda(replace(run, parameters=settings))


def _shared(run: Run) -> dict:
    return {name: getattr(run.parameters, name) for name in RunSettings.model_fields}


# Each gives a method's rankings, or a .npz file that has, under the expert's name, scores of
# (topics, items) or (items,). Experts that share a function share its jobs.
EXPERTS: dict[str, Callable[[Run], Artifact]] = {
    **dict.fromkeys(SOURCES, plan_text_experts),
    **dict.fromkeys(COLUMNS, plan_similarity),
    "face": plan_people,
    "anchor": plan_people,
    "commercial": plan_commercials,
    "face-match": plan_face_matching,
    "pictures": _plan_pictures,
    "concepts": _plan_concepts,
}


def plan_experts(run: Run, names: Iterable[str]) -> dict[str, Artifact]:
    return {name: EXPERTS[name](run) for name in names}


class Panel:
    """What some experts say of a part's items. They are in the order of `names`."""

    def __init__(self, part: Input, topics: Input, experts: Mapping[str, Input]) -> None:
        self.part, self.names = Part(part), sorted(experts)
        self.topics = [topic["id"] for topic in topics.load()]
        self._tables = [self._table(name, experts[name]) for name in self.names]

    def scores(self, topic: int) -> np.ndarray:
        """(experts, items) for the topic at that place; minus infinity where one is not listed."""
        return np.array([table[topic] for table in self._tables], np.float64)

    def _table(self, name: str, source: Input) -> np.ndarray:
        shape, stored = (len(self.topics), len(self.part.items)), source.load()
        if source.path.suffix == ".npz":
            return np.broadcast_to(stored[name], shape)
        table = np.full(shape, -np.inf)
        for row, topic in zip(table, self.topics, strict=True):
            for item, score in stored[topic]:
                row[self.part.numbers[item]] = score
        return table
