"""Chain the matched keyframes into each query's best candidate."""

from shotdex.published.mfh.method import decide_mfh_copies
from shotdex.store.jobs import run_job

run_job(decide_mfh_copies)
