"""Take a split's documents, with their labels only if they are to be learnt from."""

from shotdex.experiments.tasks.subjects import select_documents
from shotdex.store.jobs import run_job

run_job(select_documents)
