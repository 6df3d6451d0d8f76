"""Draw the excerpts and transformations of generated copy queries."""

from shotdex.experiments.copy_generation import plan_copy_queries
from shotdex.store.jobs import run_job

run_job(plan_copy_queries)
