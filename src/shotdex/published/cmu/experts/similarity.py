"""Colour, texture and edge experts: how much an item looks like the topic's examples."""

from typing import Any

import numpy as np

from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.published.cmu.experts.keyframes import (
    COLUMNS,
    appearance,
    describe_keyframe_appearance,
    examples_by_topic,
)
from shotdex.published.cmu.experts.negative_feedback import FeatureSpace
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job


def plan_similarity(run: Run) -> Artifact:
    return score_appearance(
        part=run.part,
        features=describe_keyframe_appearance(decoded=run.decoded),
        examples=describe_example_appearance(
            topics=run.queries, keyframes=dict(run.decoded.settings)
        ),
        trade_off=run.parameters.mmir_trade_off,
    )


@step(".json", name="example_appearance")
def describe_example_appearance(job: Job, topics: Input, keyframes: dict[str, Any]) -> list:
    return [
        [appearance(rgb).tolist() for rgb in pictures]
        for pictures in examples_by_topic(topics, keyframes)
    ]


@step(".npz", name="appearance_scores", axes=("topic", "item"))
def score_appearance(
    job: Job, part: Input, features: Input, examples: Input, trade_off: float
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
