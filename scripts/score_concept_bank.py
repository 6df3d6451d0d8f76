"""Score each item for every concept of the bank, from 0 to 1."""

from shotdex.published.waseda.bank import score_concept_bank
from shotdex.store.jobs import run_job

run_job(score_concept_bank)
