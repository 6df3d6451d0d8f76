"""Method: rank items by what they show, say and have written on them, as `shotdex search` does."""

import numpy as np
from pydantic import Field

from shotdex.library.artifacts import Artifact
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import Input, StepJob, step
from shotdex.search import pictures
from shotdex.search.queries import load_topics
from shotdex.search.strength import STANDARDISED, Scale
from shotdex.text.for_methods import ItemsInTime, run_text

TASK = "search"


class Parameters(pictures.Parameters):
    moments: int = Field(default=100, ge=0)
    """How many of the best matches by words, and by meaning, a topic weighs."""


def plan(run: Run[Parameters]) -> Artifact:
    settings = run.parameters
    keyframes = dict(run.decoded.settings)
    return rank(
        part=run.part,
        topics=run.queries,
        vectors=run.pictures,
        embedded=pictures.embed(topics=run.queries, model=run.model, keyframes=keyframes),
        text=run_text(run).search_index,
        context_seconds=settings.context_seconds,
        appeal_weight=settings.appeal_weight,
        moments=settings.moments,
        depth=settings.depth,
    )


@step(mem_mb=2000)
def rank(
    job: StepJob,
    part: Input,
    topics: Input,
    vectors: Input,
    embedded: Input,
    text: Input,
    context_seconds: float,
    appeal_weight: float,
    moments: int,
    depth: int,
) -> dict[str, list[tuple[str, float]]]:
    from shotdex.search.moments import TextQuery
    from shotdex.text.index import TextIndex

    items, asked, index = Part(part), load_topics(topics), TextIndex(text.path)
    in_time, videos = ItemsInTime(items), {item.video for item in items.items}
    allowed = index.windows_of(videos)
    scorer, seen = pictures.item_scores(
        items, asked, vectors, embedded, context_seconds, appeal_weight
    )
    rankings = {}
    for topic, shown in zip(asked, seen, strict=True):
        scale = STANDARDISED if topic.examples else Scale.of(scorer.appeal, appeal_weight)
        scores = shown.copy()
        for moment in TextQuery(index, topic.text, allowed).best(moments):
            numbers = in_time.during(moment.video, moment.start, moment.end)
            if moment.start is None:  # a title would otherwise fill the ranking with its shots
                numbers = numbers[np.argsort(-shown[numbers], kind="stable")[:1]]
            for n in numbers:
                scores[n] = max(scores[n], scale.fused(shown[n], moment.likeness.strength()))
        rankings[topic.id] = items.ranking(scores, depth)
    return rankings
