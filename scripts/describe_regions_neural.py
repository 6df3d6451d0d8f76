"""Embed each region with the image-text model, in place of its histogram."""

from shotdex.published.ljgl.regions import describe_regions_neural
from shotdex.store.jobs import run_job

run_job(describe_regions_neural)
