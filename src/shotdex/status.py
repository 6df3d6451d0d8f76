"""What became of each file."""

from collections.abc import Container
from pathlib import Path
from typing import Literal, NamedTuple

import shotdex.stages  # noqa: F401  # so that every stage that reads videos is known
from shotdex.errors import WILL_RETRY
from shotdex.library.library import Library
from shotdex.library.records import FileRecord
from shotdex.shots.facts import STATED, facts_of, outcomes
from shotdex.store.files import key_of, unreached_in


class FileStatus(NamedTuple):
    """An indexed file has a `reason` if only part of it could be read.

    A missing one has been so `since` a local time, and has a `drive` if that is what has gone.
    The rest are its `FileFacts`.
    """

    video: str
    state: Literal["indexed", "pending", "skipped", "missing"]
    reason: str
    duration: float | None
    id: str | None
    drive: str | None = None
    since: str | None = None
    width: int | None = None
    height: int | None = None
    fps: float | None = None
    date: str | None = None
    camera: str | None = None
    modified: str | None = None


def incomplete_videos(library: Library) -> set[str]:
    """Those of which some part of the index is to be made again once they can be read."""
    return {
        video
        for output, videos in unreached_in(library.store)
        for video in library.batches.get(key_of(output), set()).intersection(videos)
    }


def file_statuses(library: Library, among: Container[Path] | None = None) -> list[FileStatus]:
    """In the order of their paths, and then the missing ones, drive by drive."""
    records, infos = (
        library.catalogue.files("present", "missing", "skipped"),
        library.catalogue.infos(),
    )
    decoded, incomplete = outcomes(library), incomplete_videos(library)
    present = {r.video: r.path for r in reversed(records) if r.state == "present"}

    def status_of(record: FileRecord) -> FileStatus:
        path, video = str(record.location), record.video
        outcome = decoded.get(video or "")
        duration = outcome.reached if outcome else None
        if record.state == "skipped":
            return FileStatus(path, "skipped", record.reason, None, None)
        if record.state == "missing":
            reasons = [record.whereabouts]
            reasons += [f"queries list it as {record.path}"] * (record.path != record.location)
            if video in present:
                reasons.append(f"an identical file is at {present[video]}")
            elif video in incomplete:
                reasons.append("part of its index waits for it")
            away = (str(record.drive), record.since) if record.drive else (None, record.since)
            return FileStatus(path, "missing", "; ".join(reasons), duration, video, *away)
        if outcome is None:
            return FileStatus(path, "pending", "indexing has not finished", None, video)
        state: Literal["skipped", "indexed"] = "skipped" if duration is None else "indexed"
        partly = f"part of it could not be read{WILL_RETRY}" * (video in incomplete)
        return FileStatus(path, state, outcome.problem or partly, duration, video)

    def with_facts(record: FileRecord) -> FileStatus:
        if not record.video:
            return status_of(record)
        facts = facts_of(record, infos[record.video], decoded)
        return status_of(record)._replace(**{name: getattr(facts, name) for name in STATED})

    statuses = [with_facts(record) for record in records if among is None or record.path in among]
    return sorted(
        statuses, key=lambda s: (s.state == "missing", s.drive or "", (s.drive and s.since) or "")
    )
