"""What became of each file."""

from typing import Literal, NamedTuple

from shotdex.library.library import Library
from shotdex.library.shot_table import Outcome, read_outcomes
from shotdex.library.stages import SHOTS


class FileStatus(NamedTuple):
    """An indexed file has a `reason` if only part of it could be read."""

    video: str
    state: Literal["indexed", "pending", "skipped", "missing"]
    reason: str
    duration: float | None
    id: str | None


def outcomes(library: Library) -> dict[str, Outcome]:
    """How decoding went for each video, as of the last finished run."""
    found = library.find(SHOTS)
    return read_outcomes(found[1]) if found else {}


def file_statuses(library: Library) -> list[FileStatus]:
    decoded, statuses = outcomes(library), []
    listed = library.catalogue.files_in_state("present", "missing", "skipped")
    for path, found, video, reason in listed:
        outcome = decoded.get(video or "")
        duration = outcome.reached if outcome else None
        if found == "skipped":
            statuses.append(FileStatus(path, "skipped", reason, None, None))
        elif found == "missing":
            statuses.append(FileStatus(path, "missing", "no longer at this path", duration, video))
        elif outcome is None:
            statuses.append(FileStatus(path, "pending", "indexing has not finished", None, video))
        else:
            state: Literal["skipped", "indexed"] = "skipped" if duration is None else "indexed"
            statuses.append(FileStatus(path, state, outcome.problem, duration, video))
    return statuses
