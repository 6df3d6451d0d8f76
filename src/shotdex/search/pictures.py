"""Method: rank items by their keyframes' likeness to a topic."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from shotdex.errors import UserError
from shotdex.features.encoder import Encoder
from shotdex.features.model_source import ModelSource
from shotdex.inputs.topics import Topic
from shotdex.library.artifacts import Artifact
from shotdex.methods.part import Part
from shotdex.methods.run import Run, RunSettings
from shotdex.methods.steps import Input, StepJob, step
from shotdex.search.embedding import generic_queries
from shotdex.search.queries import embed_topics, load_topics
from shotdex.search.scoring import (
    APPEAL_WEIGHT,
    CONTEXT_SECONDS,
    Scorer,
    fit_scorer,
    keyframe_scores,
)

TASK = "search"


class Parameters(RunSettings):
    context_seconds: float = Field(default=CONTEXT_SECONDS, ge=0)
    """A keyframe is blended with those this near to it."""
    appeal_weight: float = Field(default=APPEAL_WEIGHT, ge=0)
    """How much of a picture's likeness to generic sentences is taken off its score."""


def plan(run: Run[Parameters]) -> Artifact:
    settings = run.parameters
    return rank(
        part=run.part,
        topics=run.queries,
        pictures=run.pictures,
        embedded=embed(topics=run.queries, model=run.model, keyframes=dict(run.decoded.settings)),
        context_seconds=settings.context_seconds,
        appeal_weight=settings.appeal_weight,
        depth=settings.depth,
    )


@step(".npz", threads=4, mem_mb=1500)
def embed(
    job: StepJob, topics: Input, model: Input, keyframes: dict[str, Any]
) -> dict[str, np.ndarray]:
    """`sentences` has a row a topic, zero if it has no words; `<n>.<k>` is its k-th example."""
    encoder = Encoder(ModelSource.read(model.path), job.threads)
    generic, sentences = generic_queries(encoder), []
    arrays: dict[str, np.ndarray] = {}
    for n, (sentence, examples) in enumerate(embed_topics(load_topics(topics), encoder, keyframes)):
        sentences.append(np.zeros_like(generic[0]) if sentence is None else sentence)
        arrays |= {f"{n}.{k}": example for k, example in enumerate(examples)}
    return {"generic": generic, "sentences": np.array(sentences), **arrays}


@step(mem_mb=2000)
def rank(
    job: StepJob,
    part: Input,
    topics: Input,
    pictures: Input,
    embedded: Input,
    context_seconds: float,
    appeal_weight: float,
    depth: int,
) -> dict[str, list[tuple[str, float]]]:
    items, asked = Part(part), load_topics(topics)
    _, scores = item_scores(items, asked, pictures, embedded, context_seconds, appeal_weight)
    return {topic.id: items.ranking(row, depth) for topic, row in zip(asked, scores, strict=True)}


def item_scores(
    items: Part,
    topics: list[Topic],
    features: Input,
    embedded: Input,
    context: float,
    appeal: float,
) -> tuple[Scorer, Iterator[np.ndarray]]:
    """For each topic, the score of each item's best keyframe; and the scorer behind them."""
    asked = dict(embedded.load())
    width = asked["generic"].shape[1]
    vectors = items.features(features) if items.keyframes else np.empty((0, width), np.float32)
    if vectors.shape[1:] != (width,):
        raise UserError(f"the pictures' features have {vectors.shape[-1]} dimensions, not {width}")
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    scorer = fit_scorer(vectors, items.video_numbers, items.times, asked["generic"], context)

    def scores(n: int, topic: Topic) -> np.ndarray:
        words = asked["sentences"][n] if topic.text.strip() else None
        examples = [asked[f"{n}.{k}"] for k in range(len(topic.examples))]
        return items.best_per_item(keyframe_scores(vectors, scorer, words, examples, appeal))

    return scorer, (scores(n, topic) for n, topic in enumerate(topics))
