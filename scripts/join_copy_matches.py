"""Join the groups' matches into one answer."""

from shotdex.copies.method import join_copy_matches
from shotdex.store.jobs import run_job

run_job(join_copy_matches)
