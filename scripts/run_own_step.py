"""Run one step of a user's method file."""

import sys
from pathlib import Path

from shotdex.methods.loading import load_step
from shotdex.store.jobs import run_job

run_job(load_step(Path(sys.argv[1]).parent))
