"""Let a job that spans the library copy what its last output holds for unchanged videos."""

from contextlib import suppress
from pathlib import Path

from shotdex.errors import DamageError
from shotdex.library.job import Job
from shotdex.library.seals import is_intact


def earlier_output(job: Job, *same_inputs: str) -> Path | None:
    """The output of the job's stage that queries read, if it is whole and has these inputs."""
    with suppress(DamageError):
        if found := job.library.find(job.artifact.stage):
            theirs, ours = found[0].inputs, job.artifact.inputs
            alike = all(theirs[name].folder == ours[name].folder for name in same_inputs)
            # Read in full, or silent damage would be copied and sealed as sound.
            return found[1] if alike and is_intact(found[1], thorough=True) else None
    return None
