"""Choose the concepts that are near to each word of a topic."""

from shotdex.published.waseda.method import choose_concepts
from shotdex.store.jobs import run_job

run_job(choose_concepts)
