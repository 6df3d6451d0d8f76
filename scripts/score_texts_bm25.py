"""The text experts: score items by BM25, and share each score with neighbouring shots."""

from shotdex.published.cmu.experts.text import score_texts_bm25
from shotdex.store.jobs import run_job

run_job(score_texts_bm25)
