"""The commercial expert: quick cutting between black frames."""

from shotdex.published.cmu.experts.commercials import detect_commercials
from shotdex.store.jobs import run_job

run_job(detect_commercials)
