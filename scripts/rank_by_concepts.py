"""Rank items by the product of the chosen concepts' scores."""

from shotdex.published.waseda.method import rank_by_concepts
from shotdex.store.jobs import run_job

run_job(rank_by_concepts)
