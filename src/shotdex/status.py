"""What became of each file."""

from typing import Literal, NamedTuple

import shotdex.stages  # noqa: F401  # so that every stage that reads videos is known
from shotdex.errors import WILL_RETRY
from shotdex.library.library import Library
from shotdex.shots.stages import join_shot_table
from shotdex.shots.table import Outcome, read_outcomes
from shotdex.store.files import key_of, unreached_in


class FileStatus(NamedTuple):
    """An indexed file has a `reason` if only part of it could be read.

    A missing one has been so `since` a local time, and has a `drive` if that is what has gone.
    """

    video: str
    state: Literal["indexed", "pending", "skipped", "missing"]
    reason: str
    duration: float | None
    id: str | None
    drive: str | None = None
    since: str | None = None


def outcomes(library: Library) -> dict[str, Outcome]:
    """How decoding went for each video, as of the last finished run."""
    found = library.find(join_shot_table)
    return read_outcomes(found[1]) if found else {}


def incomplete_videos(library: Library) -> set[str]:
    """Those of which some part of the index is to be made again once they can be read."""
    return {
        video
        for output, videos in unreached_in(library.store)
        for video in library.batches.get(key_of(output), set()).intersection(videos)
    }


def file_statuses(library: Library) -> list[FileStatus]:
    """In the order of their paths, and then the missing ones, drive by drive."""
    records = library.catalogue.files("present", "missing", "skipped")
    decoded, incomplete = outcomes(library), incomplete_videos(library)
    present = {r.video: r.path for r in reversed(records) if r.state == "present"}
    statuses, missing = [], []
    for record in records:
        path, video = str(record.location), record.video
        outcome = decoded.get(video or "")
        duration = outcome.reached if outcome else None
        if record.state == "skipped":
            statuses.append(FileStatus(path, "skipped", record.reason, None, None))
        elif record.state == "missing":
            reasons = [record.whereabouts]
            reasons += [f"queries list it as {record.path}"] * (record.path != record.location)
            if video in present:
                reasons.append(f"an identical file is at {present[video]}")
            elif video in incomplete:
                reasons.append("part of its index waits for it")
            away = (str(record.drive), record.since) if record.drive else (None, record.since)
            missing.append(FileStatus(path, "missing", "; ".join(reasons), duration, video, *away))
        elif outcome is None:
            statuses.append(FileStatus(path, "pending", "indexing has not finished", None, video))
        else:
            state: Literal["skipped", "indexed"] = "skipped" if duration is None else "indexed"
            partly = f"part of it could not be read{WILL_RETRY}" * (video in incomplete)
            statuses.append(FileStatus(path, state, outcome.problem or partly, duration, video))
    return statuses + sorted(missing, key=lambda s: (s.drive or "", (s.drive and s.since) or ""))
