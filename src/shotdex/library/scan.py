"""Bring the catalogue in line with the folders, and put new videos into new batches."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from shotdex.errors import MediaError
from shotdex.library.batches import cut_into_pieces, group_into_batches, work
from shotdex.library.catalogue import Catalogue, FileRecord
from shotdex.library.identity import content_id
from shotdex.library.prescription import Prescription
from shotdex.library.walk import signature, walk
from shotdex.machine import usable_cores
from shotdex.media.formats import has_media_name
from shotdex.media.info import MediaInfo, probe_lazily
from shotdex.media.isolation import DecoderKilled, in_threads, isolated
from shotdex.storage import digest

Prescribe = Callable[[Path], Prescription | None]
Report = Callable[[int, int], None]

_MAX_READERS = 16
_SAVE_EVERY = 200


def scan(
    catalogue: Catalogue,
    roots: Iterable[Path],
    retry: Collection[str] = (),
    prescribe: Prescribe = lambda path: None,
    keep_missing: bool = True,
    report: Report = lambda done, total: None,
) -> None:
    """Make `roots` the library's roots, and catalogue what they hold.

    `retry` names videos that were out of reach when their batch was decoded. `report` hears
    how many of the new and changed files have been read.
    """
    roots = sorted(set(roots))
    with catalogue.database:
        catalogue.set_roots(roots)
    known = {record.path: record for record in catalogue.files()}
    current = _identify_all(catalogue, walk(roots), known, report)

    with catalogue.database:
        current = [_with_video(catalogue, r, known.get(r.path), prescribe) for r in current]
        catalogue.put_files(record for record in current if record != known.get(record.path))

        present = {record.video for record in current if record.state == "present"}
        gone = [known[path] for path in known.keys() - {record.path for record in current}]
        gone = [record for record in gone if record.state != "removed"]  # its drive may come back
        missing = {r.path: r for r in gone if keep_missing and r.video and r.video not in present}
        catalogue.put_files(record._replace(state="missing") for record in missing.values())
        catalogue.drop_files(record.path for record in gone if record.path not in missing)

        for video in present.intersection(retry):
            catalogue.unbatch(str(video))
        _batch_new_videos(catalogue)


def _identify_all(
    catalogue: Catalogue,
    found: dict[Path, os.stat_result | OSError],
    known: dict[Path, FileRecord],
    report: Report,
) -> list[FileRecord]:
    """A record for each path, reading only the files whose signature is new."""
    gone = (known[path] for path in known.keys() - found.keys())
    moved = {(r.signature, r.inode, r.path.name): r for r in gone}
    # What was removed stays out under any name, unless the user kept a copy of it.
    removed = {r.content for r in known.values() if r.state == "removed" and r.content}
    removed -= {record.content for record in known.values() if record.video}

    def was_removed(record: FileRecord) -> bool:
        before = known.get(record.path)
        return bool(before and (before.state, before.content) == ("removed", record.content))

    records, unread = [], []
    for path, status in found.items():
        if isinstance(status, OSError):
            records.append(_unreachable(path, known.get(path), status.strerror))
            continue
        seen = FileRecord(path, "present", signature(status), str(status.st_ino))
        # Some drives number their files afresh at each mount, so inodes only help to follow moves.
        same = known.get(path)
        if same is None or same.signature != seen.signature:
            same = moved.get((seen.signature, seen.inode, path.name))
        if same is None:
            unread.append(seen)
        else:
            state = "present" if same.state == "missing" else same.state
            records.append(same._replace(path=path, state=state, inode=seen.inode))

    for done, (record, info) in enumerate(_read_in_parallel(unread), 1):
        if record.signature is None:
            record = _unreachable(record.path, known.get(record.path), record.reason)
        elif record.content in removed or was_removed(record):
            record = record._replace(state="removed", video=None)
        elif record.content and info:
            catalogue.put_video(record.content, info, None)
        records.append(record)
        # Saved as we go, so that an interrupted scan of a large archive does not start over.
        catalogue.put_files([record])
        known[record.path] = record
        if done % _SAVE_EVERY == 0:
            catalogue.database.commit()
        report(done, len(unread))
    return records


def _read_in_parallel(records: list[FileRecord]) -> Iterator[tuple[FileRecord, MediaInfo | None]]:
    return in_threads(_read, records, min(usable_cores(), _MAX_READERS))


def _read(record: FileRecord) -> tuple[FileRecord, MediaInfo | None]:
    try:
        with record.path.open("rb") as file:
            file.read(1)  # a file on tape or in the cloud is fetched here, under no time limit
        info, content = isolated(probe_lazily, record.path), content_id(record.path)
    except (OSError, DecoderKilled) as error:
        reason = getattr(error, "strerror", None) or str(error)
        return FileRecord(record.path, "skipped", reason=reason), None
    except MediaError as error:
        if not has_media_name(record.path) or _is_typescript(record.path):
            return record._replace(state="ignored"), None
        return record._replace(state="skipped", reason=str(error)), None
    return record._replace(content=content, video=content), info


def _is_typescript(path: Path) -> bool:
    """Source code shares its suffixes with transport streams, which are never all text."""
    if path.suffix not in (".ts", ".mts"):
        return False
    with path.open("rb") as file:
        start = file.read(1024)
    return bool(start) and min(start) >= ord("\t")


def _unreachable(path: Path, before: FileRecord | None, why: str | None) -> FileRecord:
    """The cause may pass, so the record has no signature and keeps what was indexed."""
    if before and before.state == "removed":
        return before
    if before and before.video:
        return before._replace(state="missing")
    state = "skipped" if has_media_name(path) or not os.path.isfile(path) else "ignored"  # noqa: PTH113
    return FileRecord(path, state, reason=f"cannot be read: {why}")  # type: ignore[arg-type]


def _with_video(
    catalogue: Catalogue, record: FileRecord, before: FileRecord | None, prescribe: Prescribe
) -> FileRecord:
    """The same content cut into other shots is another video, so a prescription is in its id."""
    if record.state != "present" or record.content is None:
        return record
    prescription = prescribe(record.path)
    if prescription is None:
        return record._replace(video=record.content)
    video = digest(record.content, prescription.to_json())
    if before is None or before.video != video:
        catalogue.put_video(video, catalogue.info(record.content), prescription)
    return record._replace(video=video)


def _batch_new_videos(catalogue: Catalogue) -> None:
    pieces, works = [], []
    for video in catalogue.unbatched():
        info = catalogue.info(video)
        # Given shots may be frame numbers, which can only be counted from the start.
        for piece in cut_into_pieces(video, info, catalogue.prescription(video) is not None):
            pieces.append(piece)
            works.append(work(piece, info))
    for batch in group_into_batches(pieces, works):
        catalogue.add_batch(batch)
