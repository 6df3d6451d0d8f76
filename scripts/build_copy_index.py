"""Build the index in which copies are looked up."""

from shotdex.copies.indexing import build_index
from shotdex.library.job import run_job

if __name__ == "__main__":
    run_job(build_index)
