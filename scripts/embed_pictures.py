"""Embed the keyframes of one batch, on the device that the third argument names."""

import sys
from functools import partial

from shotdex.library.job import run_job
from shotdex.search.embedding import embed_batch

if __name__ == "__main__":
    run_job(partial(embed_batch, device=sys.argv[3]))
