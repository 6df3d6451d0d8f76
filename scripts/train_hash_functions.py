"""Learn hash functions that keep training frames' neighbours in both LBP and HSV."""

from shotdex.published.mfh.method import train_hash_functions
from shotdex.store.jobs import run_job

run_job(train_hash_functions)
