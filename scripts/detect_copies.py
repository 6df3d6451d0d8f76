"""Look a group of queries up, as `shotdex copies` does."""

from shotdex.copies.default import detect_copies
from shotdex.store.jobs import run_job

run_job(detect_copies)
