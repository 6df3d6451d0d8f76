"""Say what each generated query is a copy of."""

from shotdex.experiments.copy_generation import list_copy_truth
from shotdex.store.jobs import run_job

run_job(list_copy_truth)
