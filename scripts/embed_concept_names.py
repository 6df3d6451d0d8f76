"""Embed the concepts' names, and those of the concepts that bear on them."""

from shotdex.store.jobs import run_job
from shotdex.tags.default import embed_concept_names

run_job(embed_concept_names)
