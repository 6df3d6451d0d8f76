"""Arrange the vectors of all the library's keyframes for search."""

from shotdex.search.stages import build_search_index
from shotdex.store.jobs import run_job

run_job(build_search_index)
