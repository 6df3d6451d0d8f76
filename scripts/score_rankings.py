"""Score a search or tag run by NIST's measures."""

from shotdex.experiments.rankings import score_rankings
from shotdex.store.jobs import run_job

run_job(score_rankings)
