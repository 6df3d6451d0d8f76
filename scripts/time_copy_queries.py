"""Add their lengths to the truth about given queries."""

from shotdex.experiments.copy_given import time_copy_queries
from shotdex.store.jobs import run_job

run_job(time_copy_queries)
