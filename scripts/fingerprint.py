"""Fingerprint one batch of videos."""

from shotdex.copies.fingerprints import fingerprint_batch
from shotdex.library.job import run_job

if __name__ == "__main__":
    run_job(fingerprint_batch)
