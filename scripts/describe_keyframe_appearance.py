"""Describe each keyframe by colour moments, Gabor texture and edge directions."""

from shotdex.published.cmu.experts.keyframes import describe_keyframe_appearance
from shotdex.store.jobs import run_job

run_job(describe_keyframe_appearance)
