"""Index the passages by their terms and by their sentence embeddings."""

from shotdex.store.jobs import run_job
from shotdex.text.stages import build_text_index

run_job(build_text_index)
