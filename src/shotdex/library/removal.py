"""Take files out of the catalogue, in such a way that the next scan does not bring them back."""

from collections.abc import Collection
from pathlib import Path

from shotdex.errors import UserError
from shotdex.library.absence import names_to_keep
from shotdex.library.catalogue import Catalogue
from shotdex.library.drives import Folders, folders_above
from shotdex.library.identity import unchanged_path
from shotdex.library.records import FileRecord


def remove_files(catalogue: Catalogue, paths: Collection[Path]) -> list[FileRecord]:
    """Returns the records as they were. Each stays, with no video, for the scan to know it by.

    A folder names what was last seen in it, and not the other drives that have had its path.
    """
    named = [
        record
        for record in _records_within(catalogue, paths)
        if record.state not in ("ignored", "forgotten") and _is_named(record, paths)
    ]
    _refuse_if_swapped(catalogue, named)
    with catalogue.transaction():
        catalogue.put_files(
            r._replace(state="removed", video=None, reason="", sidecars=None) for r in named
        )
        catalogue.release_earlier_contents(record.video for record in named if record.video)
    return named


def forget_missing(catalogue: Catalogue, paths: Collection[Path]) -> list[FileRecord]:
    """Within `paths` if there are any. Not a file that has come back since the last scan."""
    records = _records_within(catalogue, paths) if paths else catalogue.files()
    named = [r for r in records if r.state == "missing" and not (r.reason or unchanged_path([r]))]
    with catalogue.transaction():
        catalogue.drop_files(record.path for record in named)
        catalogue.put_files(names_to_keep(named, catalogue.files()))
        catalogue.release_earlier_contents(str(record.video) for record in named)
    return named


def displaced_within(catalogue: Catalogue, paths: Collection[Path]) -> list[FileRecord]:
    """The missing files that were there before another drive or file took their place."""
    return [r for r in catalogue.files("missing") if r.origin and _is_within(r.origin, paths)]


def drop_roots(catalogue: Catalogue, paths: Collection[Path]) -> None:
    """Forget the emptied roots within `paths`, and the files that no scan will meet again."""
    records = catalogue.files()
    in_use = folders_above(live := [r.location for r in records if r.video]).union(live)
    roots = {root for root in catalogue.roots() if root in in_use or not _is_within(root, paths)}
    unused = [r for r in records if not r.video and not _is_within(r.location, roots)]
    with catalogue.transaction():
        catalogue.set_roots(roots)
        catalogue.drop_files(record.path for record in unused)
        catalogue.put_files(names_to_keep(unused, records))
        catalogue.set_folders({p: f for p, f in catalogue.folders().items() if p in in_use})


def readmit(catalogue: Catalogue, paths: Collection[Path]) -> bool:
    """Let the next scan index the removed files within `paths` again; say if there are any."""
    removed = catalogue.files("removed") if paths else []
    contents = {record.content for record in removed if _is_within(record.path, paths)}
    with catalogue.transaction():
        catalogue.drop_files(record.path for record in removed if record.content in contents)
    return bool(contents)


def _records_within(catalogue: Catalogue, paths: Collection[Path]) -> list[FileRecord]:
    """A path that names no file or root of the library is refused."""
    records = catalogue.files()
    known = folders_above(own := [p for r in records for p in (r.path, r.location)]).union(own)
    for path in set(paths) - known - set(catalogue.roots()):
        raise UserError(f"{path} is not in the library; `shotdex status` lists what is")
    return [r for r in records if _is_within(r.path, paths) or _is_within(r.location, paths)]


def _is_named(record: FileRecord, paths: Collection[Path]) -> bool:
    if not record.origin or record.path in paths:
        return True
    return any(f in paths for f in set(record.path.parents).difference(record.origin.parents))


def _refuse_if_swapped(catalogue: Catalogue, records: list[FileRecord]) -> None:
    """The user sees one card, and the catalogue still holds the one before."""
    folders = Folders(catalogue.folders())
    for record in records:
        drive = record.state == "present" and record.path.exists() and folders.drive_of(record.path)
        if drive and not unchanged_path([record]):
            raise UserError(f"{drive} is not the drive that was indexed: run `shotdex index` first")


def _is_within(path: Path, folders: Collection[Path]) -> bool:
    return any(folder in folders for folder in (path, *path.parents))
