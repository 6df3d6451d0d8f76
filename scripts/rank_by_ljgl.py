"""Rank items for each concept by their best region."""

from shotdex.published.ljgl.method import rank_by_ljgl
from shotdex.store.jobs import run_job

run_job(rank_by_ljgl)
