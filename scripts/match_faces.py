"""The face-matching expert: distance to the faces in a topic's examples."""

from shotdex.published.cmu.experts.face_matching import match_faces
from shotdex.store.jobs import run_job

run_job(match_faces)
