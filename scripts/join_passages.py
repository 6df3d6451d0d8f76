"""Join every source into one table of timed text."""

from shotdex.store.jobs import run_job
from shotdex.text.stages import join_passages

run_job(join_passages)
