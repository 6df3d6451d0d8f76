"""Cut each keyframe into regions by normalised cuts."""

from shotdex.published.ljgl.regions import segment_ncut_regions
from shotdex.store.jobs import run_job

run_job(segment_ncut_regions)
