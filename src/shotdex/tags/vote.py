"""Method: a frame's nearest training frames vote on its concepts. The baseline for LJGL."""

import numpy as np
from pydantic import Field

from shotdex.library.artifacts import Artifact
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import Input, StepJob, step
from shotdex.tags import nearest
from shotdex.tags.footage import in_blocks
from shotdex.tags.method import Rankings, load_concepts, rankings

TASK = "tags"
QUERY_SUPPLIES = nearest.QUERY_SUPPLIES


class Parameters(nearest.NearestSettings):
    decay: float = Field(default=0.5, ge=0)
    """The vote of the n-th nearest frame weighs n to the power of minus this."""


def plan(run: Run[Parameters]) -> Artifact:
    return vote(
        voters=nearest.plan_nearest(run),
        concepts=run.queries,
        decay=run.parameters.decay,
        depth=run.parameters.depth,
    )


@step()
def vote(job: StepJob, voters: Input, concepts: Input, decay: float, depth: int) -> Rankings:
    part, asked, rows = Part(voters.source("part")), load_concepts(concepts), voters.load()
    positive, annotated = nearest.annotations(voters.source("examples"), asked)
    ranks = np.arange(1.0, rows.shape[1] + 1)
    weights = ranks**-decay * (1 + 1e-6 / ranks)  # nearness settles ties

    def share(block: np.ndarray) -> np.ndarray:
        return weights @ positive[block] / (weights @ annotated[block] + 1e-12)

    return rankings(part, asked, nearest.for_all_items(part, in_blocks(share, rows)), depth)
