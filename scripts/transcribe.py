"""Transcribe the speech of some videos."""

from shotdex.library.job import run_job
from shotdex.text.speech import transcribe_shard

if __name__ == "__main__":
    run_job(transcribe_shard)
