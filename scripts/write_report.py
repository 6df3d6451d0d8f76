"""Write the report: write_report.py PLAN PAGE."""

import sys
from pathlib import Path

from shotdex.experiments.publishing import write_report
from shotdex.experiments.results import read_results

if __name__ == "__main__":
    plan, page = map(Path, sys.argv[1:])
    write_report(read_results(plan), page)
