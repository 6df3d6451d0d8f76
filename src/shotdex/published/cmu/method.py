"""Method: combine any experts by a fusion rule, under given or learnt weights, as CMU did."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from shotdex.methods.run import NotApplicable, Run, RunSettings
from shotdex.methods.steps import step
from shotdex.published.cmu import borda
from shotdex.published.cmu.experts.negative_feedback import TRADE_OFF
from shotdex.published.cmu.experts.panel import EXPERTS, Panel, plan_experts
from shotdex.published.cmu.experts.text import SOURCES
from shotdex.published.cmu.query_types import TYPE_WEIGHTS, QueryType
from shotdex.published.cmu.weights import (
    read_weights,
    weigh_by_co_retrieval,
    weigh_by_judgments,
    weigh_by_query_type,
)
from shotdex.published.waseda.method import ConceptSettings
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

TASK = "search"
# A library has none, so there a supervised run keeps its weights by query type, and says so.
QUERY_SUPPLIES = ("judgments",)


class Parameters(RunSettings):
    experts: dict[str, float] = Field(default_factory=dict)
    """The experts, each with its weight; 0 leaves one out."""
    fusion: borda.Rule = "borda"
    weights: Literal["fixed", "query-type", "supervised", "co-retrieval"] = "fixed"
    """Whether the weights stand as given, or each topic gets its own."""
    rerank: int | None = Field(default=None, ge=1)
    """Only so many of the text expert's best hits are fused; the rest follow."""
    query_types: dict[str, QueryType] = Field(default_factory=dict)
    """Topics' types by their ids. The others' are guessed from their words."""
    type_weights: dict[QueryType, dict[str, float]] = Field(default_factory=dict)
    """Changes to the paper's weights for each type of query."""
    mmir_trade_off: float = Field(default=TRADE_OFF, ge=0, le=1)
    """1 picks the negatives least like the examples; less also spreads them apart."""
    concepts: ConceptSettings = ConceptSettings()
    """The settings of the expert `concepts`."""

    @model_validator(mode="after")
    def _check_experts(self) -> Self:
        for weights in [self.experts, *self.type_weights.values()]:
            if unknown := weights.keys() - EXPERTS.keys():
                known = ", ".join(EXPERTS)
                raise ValueError(f"there is no expert {min(unknown)!r}; choose from {known}")
            if not np.isfinite(list(weights.values())).all():
                raise ValueError("an expert's weight must be a finite number")
        if not self.panel:
            raise ValueError("name some `experts`, each with a weight, as in {text: 2, colour: 1}")
        if not self.text_expert and (self.rerank or self.weights == "co-retrieval"):
            raise ValueError(f"rerank and co-retrieval need a text expert: {', '.join(SOURCES)}")
        return self

    @property
    def panel(self) -> dict[str, float]:
        return {name: weight for name, weight in self.experts.items() if weight}

    @property
    def text_expert(self) -> str | None:
        """The run's broadest."""
        return next((name for name in SOURCES if name in self.panel), None)


def plan(run: Run[Parameters]) -> Artifact:
    settings = run.parameters
    experts = plan_experts(run, settings.panel)
    weights = settings.panel if settings.weights == "fixed" else _plan_weights(run, experts)
    if isinstance(weights, Artifact):
        run.figures.append(weights)
    return fuse_experts(
        part=run.part,
        topics=run.queries,
        weights=weights,
        rule=settings.fusion,
        rerank=settings.rerank,
        lead=settings.text_expert,
        depth=settings.depth,
        **experts,
    )


def _plan_weights(run: Run[Parameters], experts: dict[str, Artifact]) -> Artifact:
    settings = run.parameters
    typed = weigh_by_query_type(
        topics=run.queries,
        experts=settings.panel,
        types=settings.query_types,
        table={kind: w | settings.type_weights.get(kind, {}) for kind, w in TYPE_WEIGHTS.items()},
    )
    shared = {"topics": run.queries, "start": typed, "rule": settings.fusion}
    if settings.weights == "co-retrieval":
        return weigh_by_co_retrieval(part=run.part, lead=settings.text_expert, **shared, **experts)
    if settings.weights == "supervised":
        judged = next((name for name in ("train", "validation") if name in run.members), None)
        if judged is None:
            raise NotApplicable("it needs a training or validation part")
        development = replace(run, part_name=judged, figures=[])
        return weigh_by_judgments(
            part=development.part,
            judgments=run.need("judgments"),
            **shared,
            **plan_experts(development, settings.panel),
        )
    return typed


@step(".json", name="cmu_rankings")
def fuse_experts(
    job: Job,
    part: Input,
    topics: Input,
    weights: Input | dict[str, float],
    rule: borda.Rule,
    rerank: int | None,
    lead: str | None,
    depth: int,
    **experts: Input,
) -> dict[str, list[tuple[str, float]]]:
    panel, rankings = Panel(part, topics, experts), {}
    own = (
        read_weights(weights)
        if isinstance(weights, Input)
        else dict.fromkeys(panel.topics, weights)
    )
    for number, topic in enumerate(panel.topics):
        scores, row = panel.scores(number), np.array([own[topic][name] for name in panel.names])
        if rerank and lead:
            fused = borda.rerank(scores, row, rule, scores[panel.names.index(lead)], rerank)
        else:
            fused = borda.fuse(scores, row, rule)
        rankings[topic] = panel.part.ranking(fused, depth)
    return rankings
