"""The colour, texture and edge experts: similarity to the examples, with negative feedback."""

from shotdex.published.cmu.experts.similarity import score_appearance
from shotdex.store.jobs import run_job

run_job(score_appearance)
