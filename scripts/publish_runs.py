"""Write the table of scores and the run files: publish_runs.py PLAN SCORES FOLDER."""

import sys
from pathlib import Path

from shotdex.errors import UserError
from shotdex.experiments.publishing import write_run_files, write_scores
from shotdex.experiments.results import read_results

if __name__ == "__main__":
    plan, scores, folder = map(Path, sys.argv[1:])
    results = read_results(plan)
    try:
        write_run_files(results, folder)
    except UserError as error:
        sys.exit(str(error))
    write_scores(results, scores)
