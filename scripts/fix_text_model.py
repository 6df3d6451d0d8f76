"""Record the revision of a speech or sentence model."""

from shotdex.library.job import run_job
from shotdex.text.meanings import fix_model

if __name__ == "__main__":
    run_job(fix_model)
