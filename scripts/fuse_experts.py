"""Fuse the experts' lists under the weights, or rerank the text expert's best hits."""

from shotdex.published.cmu.method import fuse_experts
from shotdex.store.jobs import run_job

run_job(fuse_experts)
