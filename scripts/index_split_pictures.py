"""Build the same search index for the keyframes of one split."""

from shotdex.search.default import index_split_pictures
from shotdex.store.jobs import run_job

run_job(index_split_pictures)
