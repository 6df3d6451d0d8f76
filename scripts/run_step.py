"""Run one step of a method or task."""

from shotdex.library.job import Job, run_job
from shotdex.methods.steps import run_step


def build(job: Job) -> None:
    run_step(job.artifact, job.library, job.library.path, job.batch, job.threads)


if __name__ == "__main__":
    run_job(build)
