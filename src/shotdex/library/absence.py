"""Decide what became of the files that a scan did not find where they were.

Absence is not deletion. A record goes only if that very file was found elsewhere, or was edited;
any other file is missing, and may be on a shelf.
"""

import itertools
import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from shotdex.library.drives import Folders, folders_above
from shotdex.library.records import FileRecord

# A file that was written where it lies has two times this close; a copy keeps its older one.
_SAVED_HERE_SECONDS = 2


class Reconciliation:
    """From the `known` records and those `found` now, the `records` that the catalogue is to hold.

    `edited` are the known records whose files now hold another video.
    """

    def __init__(
        self,
        known: Collection[FileRecord],
        found: Mapping[Path, FileRecord],
        statuses: Mapping[Path, os.stat_result],
        folders: Folders,
    ) -> None:
        self.records, self.edited = dict(found), list[FileRecord]()
        self._found, self._statuses, self._folders = found, statuses, folders
        self._now, self._claimed = time.strftime("%Y-%m-%d %H:%M:%S"), set[Path]()
        self._unchanged, changed = list[FileRecord](), list[FileRecord]()
        for record in known:
            now = found.get(record.location)
            if now and (now.signature, now.content) == (record.signature, record.content):
                self._carry(record, now)
                self._unchanged += [record] if now.state in ("present", "removed") else []
            else:
                changed.append(record)
        if changed:
            self._follow(changed)

    def _follow(self, changed: list[FileRecord]) -> None:
        absent, gone, moves = [], [], set[tuple[Path, Path]]()
        # Files that are still at their own path claim it before any other can.
        for record in sorted(changed, key=lambda record: record.location not in self._found):
            if record.state == "forgotten" or not record.content:
                gone.append(record)
            elif now := self._same_file(record):
                self._carry(record, now)
                gone.append(record)
                moves.add((record.location.parent, now.path.parent))
            else:
                absent.append(record)

        # Where files were taken out of a folder, a new one under an old name is no edit.
        emptied = {
            r.path.parent for r in absent if r.state == "present" and r.path not in self._found
        }
        self.edited = [r for r in absent if self._is_edited(r, r.path.parent in emptied)]
        edited = {record.path for record in self.edited}
        kept = [self._as_absent(record) for record in absent if record.path not in edited]
        for record in sorted(kept, key=lambda record: record.path in self._found):
            if record.path in self._found:
                path = next(p for p in self._shelf_names(record) if p not in self.records)
                record = record._replace(path=path, origin=record.location)
            self.records[record.path] = record

        # Subtitles that were left behind go wherever their folder goes.
        names = gone + [
            record._replace(path=new / record.path.name)
            for record in gone + kept
            if "." in record.path.stem
            for old, new in moves
            if old == record.location.parent
        ]
        self.records = {
            r.path: r for r in names_to_keep(names, self.records.values())
        } | self.records

    def _same_file(self, before: FileRecord) -> FileRecord | None:
        """The very file, touched or moved, and not a copy of it."""
        folder, is_there = before.location.parent, not self._absent_drive(before)
        for now in sorted(self._holders[before.content], key=lambda r: r.path != before.location):
            if now.state == "missing" or (now.state == "removed") != (before.state == "removed"):
                continue
            # Some drives number their files afresh at each mount, so inodes cannot be all.
            if is_there and now.path.parent == folder and now.path not in self._claimed:
                return now
            alike = now.inode == before.inode and _modified(now) == _modified(before)
            if alike and self._statuses[now.path].st_nlink == 1:
                return now
        return None

    def _is_edited(self, before: FileRecord, is_emptied: bool) -> bool:
        """Whether it was overwritten or saved anew, and not swapped for another."""
        now = self._found.get(before.path)
        if not (now and now.state == before.state == "present") or self._absent_drive(before):
            return False
        status = self._statuses[now.path]
        is_saved_here = abs(status.st_ctime - status.st_mtime) < _SAVED_HERE_SECONDS
        is_rewritten = now.inode == before.inode or (is_saved_here and not is_emptied)
        return is_rewritten and _modified(now) >= _modified(before)

    def _as_absent(self, record: FileRecord) -> FileRecord:
        drive = self._absent_drive(record)
        origin = record.origin or (record.path if drive in self._occupied else None)
        record = record._replace(since=record.since or self._now, drive=drive, origin=origin)
        return record if record.state == "removed" else record._replace(state="missing", reason="")

    def _absent_drive(self, record: FileRecord) -> Path | None:
        """A drive is there if any file that was on it, or left with it, is there unchanged."""
        drive = record.drive if record.since else self._folders.drive_of(record.path)
        return None if drive in self._evident[record.since] else drive

    def _carry(self, before: FileRecord, now: FileRecord) -> None:
        self._claimed.add(now.path)
        if now.video and before.sidecars and not self.records[now.path].sidecars:
            self.records[now.path] = now._replace(sidecars=before.sidecars)

    def _shelf_names(self, record: FileRecord) -> Iterator[Path]:
        """Paths that lead nowhere, so that a hit is never taken for the file that is there now."""
        folder, when = record.drive or record.path.parent, str(record.since).replace(":", ".")
        for number in itertools.count(1):
            shelf = f"(missing since {when}{f', {number}' * (number > 1)})"
            yield folder / shelf / record.path.relative_to(folder)

    @cached_property
    def _holders(self) -> dict[str | None, list[FileRecord]]:
        holders = defaultdict(list)
        for record in self._found.values():
            holders[record.content].append(record)
        return holders

    @cached_property
    def _occupied(self) -> set[Path]:
        return folders_above(record.path for record in self._found.values() if record.content)

    @cached_property
    def _evident(self) -> dict[str | None, set[Path]]:
        """The folders with an unchanged file, by when that file went missing if it had."""
        files = defaultdict(list)
        for record in self._unchanged:
            files[record.since].append(record.location)
        return defaultdict(set, {since: folders_above(paths) for since, paths in files.items()})


def names_to_keep(gone: Iterable[FileRecord], others: Iterable[FileRecord]) -> list[FileRecord]:
    """Records for the names, such as talk.uncut.mp4, whose subtitles would pass to talk.mp4."""
    dotted = [record for record in gone if record.state != "ignored" and "." in record.path.stem]
    stems = {(r.path.parent, r.path.stem.casefold()) for r in others if r.video} if dotted else ()

    def has_heir(path: Path) -> bool:
        parts = path.stem.casefold().split(".")
        return any((path.parent, ".".join(parts[:n])) in stems for n in range(1, len(parts)))

    return [FileRecord(r.path, "forgotten", content=r.content) for r in dotted if has_heir(r.path)]


def _modified(record: FileRecord) -> int:
    return int(record.signature.split()[1]) if record.signature else 0
