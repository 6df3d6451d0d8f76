"""Method: rank items by their keyframes' similarity to a topic."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from shotdex.errors import UserError
from shotdex.inputs.topics import Topic
from shotdex.methods.part import Part
from shotdex.methods.run import Run, RunSettings
from shotdex.methods.steps import step
from shotdex.models.image_text import Encoder
from shotdex.models.source import ModelSource
from shotdex.search.keyframe_scoring import Query
from shotdex.search.queries import embed_topics, load_topics
from shotdex.search.scoring import CONTEXT_SECONDS, HUBNESS_WEIGHT, fit_scorer, keyframe_scores
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

TASK = "search"


class Parameters(RunSettings):
    context_seconds: float = Field(default=CONTEXT_SECONDS, ge=0)
    """A keyframe is blended with those this near to it."""
    appeal_weight: float = Field(default=HUBNESS_WEIGHT, ge=0)
    """How much of a picture's similarity to generic sentences is taken off its score."""


def plan(run: Run[Parameters]) -> Artifact:
    settings = run.parameters
    return rank_by_keyframes(
        part=run.part,
        topics=run.queries,
        pictures=run.pictures,
        embedded=embed(topics=run.queries, model=run.model, keyframes=dict(run.decoded.settings)),
        context_seconds=settings.context_seconds,
        appeal_weight=settings.appeal_weight,
        depth=settings.depth,
    )


@step(".npz", name="topic_vectors")
def embed(
    job: Job, topics: Input, model: Input, keyframes: dict[str, Any]
) -> dict[str, np.ndarray]:
    """`sentences` has a row a topic, zero if it has no words; `<n>.<k>` is its k-th example."""
    encoder = Encoder(ModelSource.read(model.path), job.threads)
    generic, sentences = encoder.generic_queries(), []
    arrays: dict[str, np.ndarray] = {}
    for n, (sentence, examples) in enumerate(embed_topics(load_topics(topics), encoder, keyframes)):
        sentences.append(np.zeros_like(generic[0]) if sentence is None else sentence)
        arrays |= {f"{n}.{k}": example for k, example in enumerate(examples)}
    return {"generic": generic, "sentences": np.array(sentences), **arrays}


@step(".json", name="keyframe_rankings")
def rank_by_keyframes(
    job: Job,
    part: Input,
    topics: Input,
    pictures: Input,
    embedded: Input,
    context_seconds: float,
    appeal_weight: float,
    depth: int,
) -> dict[str, list[tuple[str, float]]]:
    items, generic, rankings = Part(part), embedded.load()["generic"], {}
    vectors = unit_vectors(items, pictures, generic.shape[1])
    scorer = fit_scorer(vectors, items.video_numbers, items.times, generic, context_seconds)
    for topic, query in embedded_queries(topics, embedded):
        scores = keyframe_scores(vectors, scorer, query.sentence, query.examples, appeal_weight)
        rankings[topic.id] = items.ranking(items.best_per_item(scores), depth)
    return rankings


def embedded_queries(topics: Input, embedded: Input) -> Iterator[tuple[Topic, Query]]:
    """Each topic, with what `embed` stored for it."""
    arrays = dict(embedded.load())
    for n, topic in enumerate(load_topics(topics)):
        sentence = arrays["sentences"][n] if topic.text.strip() else None
        yield topic, Query(sentence, [arrays[f"{n}.{k}"] for k in range(len(topic.examples))])


def unit_vectors(items: Part, features: Input, width: int) -> np.ndarray:
    """(keyframes, width). A collection's own features may have any length."""
    vectors = items.features(features) if items.keyframes else np.empty((0, width), np.float32)
    if vectors.shape[1:] != (width,):
        raise UserError(f"the pictures' features have {vectors.shape[-1]} dimensions, not {width}")
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
