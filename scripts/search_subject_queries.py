"""Search for each subject, and assign the documents before the cut-off."""

from shotdex.published.chemnitz.method import search_subject_queries
from shotdex.store.jobs import run_job

run_job(search_subject_queries)
