"""Join the decoded batches into one table of shots."""

from shotdex.library.job import run_job
from shotdex.library.shot_table import build_shot_table

if __name__ == "__main__":
    run_job(build_shot_table)
