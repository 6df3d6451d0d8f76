"""Measure the camera's movement and the framing around each keyframe of a batch."""

from shotdex.shots.camerawork.stages import measure_camerawork
from shotdex.store.jobs import run_job

run_job(measure_camerawork)
