"""Find each query keyframe's nearest reference keyframe by Hamming distance."""

from shotdex.published.mfh.method import match_hash_codes
from shotdex.store.jobs import run_job

run_job(match_hash_codes)
