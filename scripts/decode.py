"""Decode one batch of videos."""

from shotdex.library.job import run_job
from shotdex.shots.batch import decode_batch

if __name__ == "__main__":
    run_job(decode_batch)
