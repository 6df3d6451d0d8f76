"""Decode a batch once, for its shot boundaries, keyframes and the samples that copies need."""

from shotdex.shots.stages import detect_shots_and_keyframes
from shotdex.store.jobs import run_job

run_job(detect_shots_and_keyframes)
