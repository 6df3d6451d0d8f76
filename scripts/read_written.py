"""Read the subtitles, titles and descriptions of some videos."""

from shotdex.library.job import run_job
from shotdex.text.written import read_written

if __name__ == "__main__":
    run_job(read_written)
