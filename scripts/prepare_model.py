"""Record the model's revision, and export it for this machine."""

from shotdex.library.job import run_job
from shotdex.search.embedding import prepare_model

if __name__ == "__main__":
    run_job(prepare_model)
