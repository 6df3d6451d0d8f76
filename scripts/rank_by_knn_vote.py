"""Let the nearest training frames vote on each concept: the paper's baseline."""

from shotdex.published.ljgl.vote import rank_by_knn_vote
from shotdex.store.jobs import run_job

run_job(rank_by_knn_vote)
