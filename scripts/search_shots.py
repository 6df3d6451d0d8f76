"""Rank a split's items by pictures and text, as `shotdex search` does."""

from shotdex.search.default import search_shots
from shotdex.store.jobs import run_job

run_job(search_shots)
