"""Score each keyframe for the classes of an image classifier."""

from shotdex.published.waseda.bank import classify_keyframes
from shotdex.store.jobs import run_job

run_job(classify_keyframes)
