"""Read the text in one batch's keyframes."""

from shotdex.library.job import run_job
from shotdex.text.screen import read_screens

if __name__ == "__main__":
    run_job(read_screens)
