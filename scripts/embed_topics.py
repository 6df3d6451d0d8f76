"""Embed each topic's words and examples."""

from shotdex.search.pictures import embed
from shotdex.store.jobs import run_job

run_job(embed)
