"""Describe each keyframe's texture by a histogram of local binary patterns."""

from shotdex.methods.keyframes import describe_keyframes_lbp
from shotdex.store.jobs import run_job

run_job(describe_keyframes_lbp)
