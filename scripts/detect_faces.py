"""Find the frontal faces in each keyframe."""

from shotdex.published.cmu.experts.keyframes import detect_faces
from shotdex.store.jobs import run_job

run_job(detect_faces)
