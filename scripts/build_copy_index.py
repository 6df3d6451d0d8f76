"""Arrange the fingerprints of all the library's videos for look-up."""

from shotdex.copies.stages import build_copy_index
from shotdex.store.jobs import run_job

run_job(build_copy_index)
