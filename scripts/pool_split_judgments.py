"""Turn judgments or labels into qrels on a split's items."""

from shotdex.experiments.rankings import pool_split_judgments
from shotdex.store.jobs import run_job

run_job(pool_split_judgments)
