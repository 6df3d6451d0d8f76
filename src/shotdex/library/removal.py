"""Take files out of the catalogue, in such a way that the next scan does not bring them back."""

from collections.abc import Collection
from pathlib import Path

from shotdex.errors import UserError
from shotdex.library.catalogue import Catalogue, FileRecord


def records_within(catalogue: Catalogue, paths: Collection[Path]) -> list[FileRecord]:
    """A path that names no file or root of the library is refused."""
    records = catalogue.files()
    known = {folder for r in records for folder in (r.path, *r.path.parents)}
    for path in set(paths) - known - set(catalogue.roots()):
        raise UserError(f"{path} is not in the library; `shotdex status` lists what is")
    return [record for record in records if _is_within(record.path, paths)]


def mark_removed(catalogue: Catalogue, records: list[FileRecord]) -> None:
    """A record stays, with no video, for the scan to know the file by."""
    with catalogue.database:
        catalogue.put_files(
            record._replace(state="removed", video=None, reason="")
            for record in records
            if record.state != "ignored"
        )


def drop_roots(catalogue: Catalogue, paths: Collection[Path]) -> None:
    """Forget the roots within `paths`, and the removed files that no scan will meet again."""
    roots = {root for root in catalogue.roots() if not _is_within(root, paths)}
    with catalogue.database:
        catalogue.set_roots(roots)
        unused = (record.path for record in catalogue.files() if record.video is None)
        catalogue.drop_files(path for path in unused if not _is_within(path, roots))


def readmit(catalogue: Catalogue, paths: Collection[Path]) -> bool:
    """Let the next scan index the removed files within `paths` again; say if there are any."""
    removed = [record for record in catalogue.files() if record.state == "removed"] if paths else []
    contents = {record.content for record in removed if _is_within(record.path, paths)}
    with catalogue.database:
        catalogue.drop_files(record.path for record in removed if record.content in contents)
    return bool(contents)


def _is_within(path: Path, folders: Collection[Path]) -> bool:
    return any(folder in folders for folder in (path, *path.parents))
