"""Build the same copy index for the reference videos of one split."""

from shotdex.copies.default import index_split_fingerprints
from shotdex.store.jobs import run_job

run_job(index_split_fingerprints)
