"""Rank a split's items for each concept, as `shotdex tags` does."""

from shotdex.store.jobs import run_job
from shotdex.tags.default import tag_shots

run_job(tag_shots)
