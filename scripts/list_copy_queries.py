"""List the copy queries of all groups."""

from shotdex.copies.method import list_copy_queries
from shotdex.store.jobs import run_job

run_job(list_copy_queries)
