"""Turn each subject into a query, with its translation and its synonyms."""

from shotdex.published.chemnitz.method import expand_subject_queries
from shotdex.store.jobs import run_job

run_job(expand_subject_queries)
