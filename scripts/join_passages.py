"""Join the text of every source into one table."""

from shotdex.library.job import run_job
from shotdex.text.table import build_passage_table

if __name__ == "__main__":
    run_job(build_passage_table)
