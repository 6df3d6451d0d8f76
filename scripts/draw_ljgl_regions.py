"""Draw some frames' regions with their labels, for the report."""

from shotdex.published.ljgl.method import draw_ljgl_regions
from shotdex.store.jobs import run_job

run_job(draw_ljgl_regions)
