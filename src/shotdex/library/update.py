"""Get a library ready for the workflow: lock it, scan its roots, and name what is to be built."""

from collections.abc import Iterable
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from shotdex.errors import UserError
from shotdex.library import recipes
from shotdex.library.artifacts import Artifact
from shotdex.library.library import Library
from shotdex.library.marks import Marks
from shotdex.library.merging import merge_small_batches, split_off_returned_videos
from shotdex.library.reclaim import drop_superseded
from shotdex.library.removal import readmit
from shotdex.library.repair import Salvagers, repair
from shotdex.library.scan import Report, scan
from shotdex.library.settings import LibrarySettings
from shotdex.library.walk import absolute_roots
from shotdex.terminal import note


def lock(library: Library) -> BaseFileLock:
    """Make the library ready for writing. Held while the result lives, and the process."""
    held = FileLock(library.folder / "index.lock", thread_local=False)
    try:
        held.acquire(blocking=False)
    except Timeout:
        raise UserError(f"another run is writing to {library.folder}; wait for it to end") from None
    library.catalogue.open_for_writing()
    library.refresh()
    return held


def tidy(library: Library, thorough: bool = False, salvagers: Salvagers | None = None) -> None:
    """Begin a run: name and discard what is damaged, and free what earlier runs left."""
    for path in repair(library, thorough, salvagers):
        note(f"damaged, so it will be made again: {path}")
    try:
        Marks(library).back_up()
    except UserError as error:  # indexing needs none of them
        note(str(error))
    drop_superseded(library)
    library.refresh()


def add_and_scan(
    library: Library, paths: Iterable[str | Path], report: Report = lambda done, total: None
) -> None:
    catalogue = library.catalogue
    known, batches = catalogue.roots(), catalogue.batch_ids()
    roots = absolute_roots(paths, known)
    scan(catalogue, roots, report=report)
    # Naming a removed file or its folder asks for it back; naming a root again does not.
    if readmit(catalogue, set(roots).difference(known, *(root.parents for root in known))):
        scan(catalogue, roots, report=report)
    split_off_returned_videos(library)
    if catalogue.batch_ids() - batches:  # the indexes have to be joined again anyway
        merge_small_batches(library)
    library.refresh()


def use_parts(
    library: Library, settings: LibrarySettings, parts: Iterable[str] | None = None
) -> list[Artifact]:
    """Declare the artifacts of the named parts, by default all, as those that queries read."""
    names = dict.fromkeys(["shots", *(recipes.PARTS if parts is None else parts)])
    for name in names:
        if name not in (known := [*recipes.PARTS, *recipes.TEXT_PARTS]):
            raise UserError(f"there is no part {name!r}; choose from {', '.join(known)}")
    artifacts = [recipes.PARTS[name](settings) for name in names if name in recipes.PARTS]
    for artifact in artifacts:
        library.use(artifact)
    return artifacts
