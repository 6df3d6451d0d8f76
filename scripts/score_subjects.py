"""Score a subject run by mean average precision and F1."""

from shotdex.experiments.tasks.subjects import score_subjects
from shotdex.store.jobs import run_job

run_job(score_subjects)
