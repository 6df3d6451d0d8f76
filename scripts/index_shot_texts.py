"""Index what is said and written during each item."""

from shotdex.published.cmu.experts.text import index_shot_texts
from shotdex.store.jobs import run_job

run_job(index_shot_texts)
