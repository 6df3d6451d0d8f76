"""Describe each keyframe's colours by a histogram of hue, saturation and value."""

from shotdex.methods.keyframes import describe_keyframes_hsv
from shotdex.store.jobs import run_job

run_job(describe_keyframes_hsv)
