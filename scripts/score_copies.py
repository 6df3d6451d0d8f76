"""Score a copy run by TRECVID's detection cost."""

from shotdex.experiments.tasks.copies import score_copies
from shotdex.store.jobs import run_job

run_job(score_copies)
