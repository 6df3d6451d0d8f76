"""Measure the optical flow around each keyframe, net of the camera's own."""

from shotdex.store.jobs import run_job
from shotdex.tags.default import measure_keyframe_motion

run_job(measure_keyframe_motion)
