"""Method: a frame's nearest training frames vote on its concepts. The baseline for LJGL."""

import numpy as np
from pydantic import Field

from shotdex.indexes.arrays import in_blocks
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.published.ljgl import neighbours
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job
from shotdex.tags.method import Rankings, load_concepts, rankings

TASK = "tags"
QUERY_SUPPLIES = neighbours.QUERY_SUPPLIES


class Parameters(neighbours.NearestSettings):
    decay: float = Field(default=0.5, ge=0)
    """The vote of the n-th nearest frame weighs n to the power of minus this."""


def plan(run: Run[Parameters]) -> Artifact:
    return rank_by_knn_vote(
        voters=neighbours.plan_nearest(run),
        concepts=run.queries,
        decay=run.parameters.decay,
        depth=run.parameters.depth,
    )


@step(".json", name="knn_vote_rankings")
def rank_by_knn_vote(
    job: Job, voters: Input, concepts: Input, decay: float, depth: int
) -> Rankings:
    part, asked, rows = Part(voters.source("part")), load_concepts(concepts), voters.load()
    positive, annotated = neighbours.annotations(voters.source("examples"), asked)
    ranks = np.arange(1.0, rows.shape[1] + 1)
    weights = ranks**-decay * (1 + 1e-6 / ranks)  # nearness settles ties

    def share(block: np.ndarray) -> np.ndarray:
        return weights @ positive[block] / (weights @ annotated[block] + 1e-12)

    return rankings(part, asked, neighbours.for_all_items(part, in_blocks(share, rows)), depth)
