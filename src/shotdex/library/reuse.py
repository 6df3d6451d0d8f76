"""Let a job that spans the library copy what its last output holds for unchanged videos."""

from pathlib import Path

from shotdex.library.job import Job


def earlier_output(job: Job, *same_inputs: str) -> Path | None:
    """The output of the job's stage that queries read, if it is whole and has these inputs."""
    if not (found := job.library.find_whole(job.artifact.stage)):
        return None
    theirs, ours = found[0].inputs, job.artifact.inputs
    return found[1] if all(theirs[n].folder == ours[n].folder for n in same_inputs) else None
