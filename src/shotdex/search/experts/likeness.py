"""Colour, texture and edge experts: how much an item looks like the topic's examples."""

from typing import Any

import numpy as np

from shotdex.library.artifacts import Artifact
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import Input, StepJob, step
from shotdex.search.experts.keyframes import COLUMNS, appearance, appearances, examples_by_topic
from shotdex.search.experts.negative_feedback import FeatureSpace


def plan_likeness(run: Run) -> Artifact:
    return score_likeness(
        part=run.part,
        features=appearances(decoded=run.decoded),
        examples=describe_examples(topics=run.queries, keyframes=dict(run.decoded.settings)),
        trade_off=run.parameters.mmir_trade_off,
    )


@step()
def describe_examples(job: StepJob, topics: Input, keyframes: dict[str, Any]) -> list:
    return [
        [appearance(rgb).tolist() for rgb in pictures]
        for pictures in examples_by_topic(topics, keyframes)
    ]


@step(".npz", mem_mb=2000)
def score_likeness(
    job: StepJob, part: Input, features: Input, examples: Input, trade_off: float
) -> dict[str, np.ndarray]:
    """A topic without examples gets empty lists."""
    items, shown = Part(part), [np.array(rows, np.float32) for rows in examples.load()]
    shape = (len(shown), len(items.items))
    experts = {name: np.full(shape, -np.inf, np.float32) for name in COLUMNS}
    if items.keyframes and any(map(len, shown)):
        everything = items.features(features)
        for name, columns in COLUMNS.items():
            space = FeatureSpace(everything[:, columns])
            for scores, rows in zip(experts[name], shown, strict=True):
                if len(rows):
                    scores[:] = items.best_per_item(space.scores(rows[:, columns], trade_off))
    return experts
