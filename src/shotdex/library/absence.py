"""Decide what became of the files that a scan did not find where they were.

Absence is not deletion. A record goes only if that very file was found elsewhere, or was edited;
any other file is missing, and may be on a shelf.
"""

import itertools
import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from shotdex.library.drives import Folders
from shotdex.library.records import FileRecord
from shotdex.library.walk import modified_time

# A file that was written where it lies has two times this close; a copy keeps its older one.
_SAVED_HERE_SECONDS = 2


class Reconciliation:
    """From the `known` records and those `found` now, the `records` that the catalogue is to hold.

    `edits` are pairs of a file's earlier video and its new one.
    """

    def __init__(
        self,
        known: Collection[FileRecord],
        found: Mapping[Path, FileRecord],
        statuses: Mapping[Path, os.stat_result],
        folders: Folders,
    ) -> None:
        self.records, self.edits = dict(found), list[tuple[str, str]]()
        self._found, self._statuses, self._folders = found, statuses, folders
        self._now = time.strftime("%Y-%m-%d %H:%M:%S")
        self._unchanged: list[FileRecord] = []
        self._stayed: set[Path] = set()
        departed = [record for record in known if not self._is_in_place(record)]
        if departed:
            self._follow(departed)

    def _is_in_place(self, before: FileRecord) -> bool:
        now = self._found.get(before.location)
        if now is None or now.content != before.content:
            return False
        self._inherit(now, before)
        self._stayed.add(now.path)
        if now.state in ("present", "removed") and now.signature == before.signature:
            self._unchanged.append(before)
        return True

    def _follow(self, departed: list[FileRecord]) -> None:
        holders = defaultdict(list)
        for record in self._found.values():
            holders[record.content].append(record)
        # A drive is there if any file that was on it, or left with it, is there unchanged.
        here = _with_folders((record.location, record.since) for record in self._unchanged)
        occupied = {
            folder
            for folder, _ in _with_folders(
                (r.path, None) for r in self._found.values() if r.content
            )
        }

        absent, gone = [], []
        for record in departed:
            if record.state == "forgotten" or not record.content:
                gone.append(record)
            elif moved := next(
                (r for r in holders[record.content] if self._is_move(record, r)), None
            ):
                self._inherit(moved, record)
                gone.append(record)
            elif record.state == "removed":
                absent.append(record)
            else:
                drive = record.drive if record.since else self._folders.drive_of(record.path)
                drive = None if (drive, record.since) in here else drive
                if not drive and (successor := self._edited_into(record)):
                    self.edits.append((str(record.video), successor))
                    continue
                origin = record.origin or (record.path if drive in occupied else None)
                since = record.since or self._now
                changes = {"since": since, "drive": drive, "origin": origin, "reason": ""}
                absent.append(record._replace(state="missing", **changes))  # type: ignore[arg-type]

        self.records |= {record.path: record for record in absent if record.path not in self._found}
        for record in absent:
            if record.path in self._found:
                path = next(p for p in self._shelf_names(record) if p not in self.records)
                self.records[path] = record._replace(path=path, origin=record.location)
        self.records = {
            r.path: r for r in names_to_keep(gone, self.records.values())
        } | self.records

    def _is_move(self, before: FileRecord, now: FileRecord) -> bool:
        """Whether a file with the same content is the very file, and not a copy of it."""
        if now.state == "missing" or (now.state == "removed") != (before.state == "removed"):
            return False
        if now.path not in self._stayed and now.path.parent == before.location.parent:
            return True  # renamed; some drives number their files afresh at each mount
        alike = (now.inode, modified_time(now.signature)) == (
            before.inode,
            modified_time(before.signature),
        )
        return alike and self._statuses[now.path].st_nlink == 1

    def _edited_into(self, before: FileRecord) -> str | None:
        """The video now in a file that was overwritten or saved anew, not swapped for another."""
        now = self._found.get(before.path)
        if before.state != "present" or now is None or now.state != "present":
            return None
        status = self._statuses[now.path]
        saved_here = abs(status.st_ctime - status.st_mtime) < _SAVED_HERE_SECONDS
        return now.video if now.inode == before.inode or saved_here else None

    def _inherit(self, now: FileRecord, before: FileRecord) -> None:
        if now.video and before.sidecars and not self.records[now.path].sidecars:
            self.records[now.path] = now._replace(sidecars=before.sidecars)

    def _shelf_names(self, record: FileRecord) -> Iterator[Path]:
        """Paths that lead nowhere, so that a hit is never taken for the file that is there now."""
        folder, when = (
            record.drive or record.path.parent,
            (record.since or self._now).replace(":", "."),
        )
        for number in itertools.count(1):
            shelf = f"(missing since {when}{f', {number}' * (number > 1)})"
            yield folder / shelf / record.path.relative_to(folder)


def names_to_keep(gone: Iterable[FileRecord], others: Iterable[FileRecord]) -> list[FileRecord]:
    """Records for the names, such as talk.uncut.mp4, whose subtitles would pass to talk.mp4."""
    dotted = [record for record in gone if record.state != "ignored" and "." in record.path.stem]
    stems = {(r.path.parent, r.path.stem.casefold()) for r in others if r.video} if dotted else ()

    def has_heir(path: Path) -> bool:
        parts = path.stem.casefold().split(".")
        return any((path.parent, ".".join(parts[:n])) in stems for n in range(1, len(parts)))

    return [FileRecord(r.path, "forgotten", content=r.content) for r in dotted if has_heir(r.path)]


def _with_folders(files: Iterable[tuple[Path, str | None]]) -> set[tuple[Path | None, str | None]]:
    """Each file's value, paired with every folder above the file."""
    parents = {(path.parent, value) for path, value in files}
    return {(above, value) for parent, value in parents for above in (parent, *parent.parents)}
