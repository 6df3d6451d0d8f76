"""Keep only the labels or judgments that a method may learn from."""

from shotdex.experiments.withholding import withhold_answers
from shotdex.store.jobs import run_job

run_job(withhold_answers)
