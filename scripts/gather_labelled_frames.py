"""Gather the middle keyframe of each labelled training item, with its regions and labels."""

from shotdex.published.ljgl.neighbours import gather_labelled_frames
from shotdex.store.jobs import run_job

run_job(gather_labelled_frames)
