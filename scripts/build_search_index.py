"""Gather the vectors of all live keyframes into the search index."""

from shotdex.library.job import run_job
from shotdex.search.building import build_search_index

if __name__ == "__main__":
    run_job(build_search_index)
