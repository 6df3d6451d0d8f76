"""Index the terms of the documents to rank, and of any labelled examples."""

from shotdex.store.jobs import run_job
from shotdex.subjects.parts import index_documents

run_job(index_documents)
