"""The face and anchor experts: the area of faces, and how often a set-up returns."""

from shotdex.published.cmu.experts.people import score_faces_and_anchors
from shotdex.store.jobs import run_job

run_job(score_faces_and_anchors)
