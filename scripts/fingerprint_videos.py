"""Describe regions of a batch's samples, and find the landmarks of its sound."""

from shotdex.copies.stages import fingerprint_videos
from shotdex.store.jobs import run_job

run_job(fingerprint_videos)
