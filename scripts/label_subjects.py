"""Rank documents for each subject and assign some, as `shotdex subjects` does."""

from shotdex.store.jobs import run_job
from shotdex.subjects.default import label_subjects

run_job(label_subjects)
