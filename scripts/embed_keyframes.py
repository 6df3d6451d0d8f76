"""Embed each keyframe of a batch with the image-text model."""

from shotdex.methods.stages import embed_keyframes
from shotdex.store.jobs import run_job

run_job(embed_keyframes)
