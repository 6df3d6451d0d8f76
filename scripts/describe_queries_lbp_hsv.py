"""Find a group of queries' keyframes, and describe them by LBP and HSV."""

from shotdex.published.mfh.method import describe_queries_lbp_hsv
from shotdex.store.jobs import run_job

run_job(describe_queries_lbp_hsv)
