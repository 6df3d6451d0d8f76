"""Record a model's revision. Unless a third argument asks for it, export waits for first use."""

import sys

from shotdex.features.exports import exported
from shotdex.features.model_source import resolve_model
from shotdex.library.job import Job, run_job


def fix_model(job: Job) -> None:
    source = resolve_model(**job.settings)
    if sys.argv[3:] == ["export"]:
        exported(source)
    source.write(job.output)


if __name__ == "__main__":
    run_job(fix_model)
