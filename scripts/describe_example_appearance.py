"""Describe the topics' examples in the same way."""

from shotdex.published.cmu.experts.similarity import describe_example_appearance
from shotdex.store.jobs import run_job

run_job(describe_example_appearance)
