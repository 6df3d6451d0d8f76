"""Rank a split's items by their keyframes alone, as a baseline."""

from shotdex.search.pictures import rank_by_keyframes
from shotdex.store.jobs import run_job

run_job(rank_by_keyframes)
