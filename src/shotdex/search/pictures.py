"""Method: rank items by their keyframes' likeness to a topic, as `shotdex search` does."""

from typing import Any

import numpy as np
from pydantic import Field

from shotdex.errors import UserError
from shotdex.features.encoder import Encoder
from shotdex.features.model_source import ModelSource
from shotdex.library.artifacts import Artifact
from shotdex.methods.part import Part
from shotdex.methods.run import Run, RunSettings
from shotdex.methods.steps import Input, StepJob, step
from shotdex.search.embedding import generic_queries
from shotdex.search.queries import embed_topics, load_topics
from shotdex.search.scoring import APPEAL_WEIGHT, CONTEXT_SECONDS, fit_scorer, keyframe_scores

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
    items, arrays = Part(part), dict(embedded.load())
    vectors, generic = items.features(pictures), arrays["generic"]
    if vectors.shape[1:] != generic.shape[1:]:
        sizes = f"{vectors.shape[-1]} dimensions and the model's text {generic.shape[1]}"
        raise UserError(f"the pictures' features have {sizes}")
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    scorer = fit_scorer(vectors, items.video_numbers, items.times, generic, context_seconds)
    rankings = {}
    for n, topic in enumerate(load_topics(topics)):
        sentence = arrays["sentences"][n] if topic.text.strip() else None
        examples = [arrays[f"{n}.{k}"] for k in range(len(topic.examples))]
        scores = keyframe_scores(vectors, scorer, sentence, examples, appeal_weight)
        rankings[topic.id] = items.ranking(items.best_per_item(scores), depth)
    return rankings
