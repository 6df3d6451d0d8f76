"""Build the index in which search finds words and meanings."""

from shotdex.library.job import run_job
from shotdex.text.indexing import build_text_index

if __name__ == "__main__":
    run_job(build_text_index)
