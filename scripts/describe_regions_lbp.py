"""Describe each region by a histogram of local binary patterns."""

from shotdex.published.ljgl.regions import describe_regions_lbp
from shotdex.store.jobs import run_job

run_job(describe_regions_lbp)
