"""Hash each keyframe of a batch to a binary code."""

from shotdex.published.mfh.method import encode_hash_codes
from shotdex.store.jobs import run_job

run_job(encode_hash_codes)
