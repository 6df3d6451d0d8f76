"""Render a group of copy queries as videos."""

from shotdex.experiments.copy_generation import render_copy_queries
from shotdex.store.jobs import run_job

run_job(render_copy_queries)
