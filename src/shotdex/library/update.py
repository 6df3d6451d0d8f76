"""Get a library ready for the workflow: lock it, scan its roots, and name what is to be built."""

from collections.abc import Iterable
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from shotdex.errors import UserError
from shotdex.library import recipes
from shotdex.library.artifacts import Artifact
from shotdex.library.library import Library
from shotdex.library.scan import Report, scan
from shotdex.library.settings import LibrarySettings
from shotdex.library.status import outcomes
from shotdex.library.walk import absolute_roots


def lock(library: Library) -> BaseFileLock:
    """Held while the result lives. The system frees it if the process dies."""
    held = FileLock(library.folder / "index.lock", thread_local=False)
    try:
        held.acquire(blocking=False)
    except Timeout:
        raise UserError(f"another run is writing to {library.folder}; wait for it to end") from None
    return held


def to_retry(library: Library) -> list[str]:
    return [video for video, outcome in outcomes(library).items() if outcome.retry]


def add_and_scan(
    library: Library, paths: Iterable[str | Path], report: Report = lambda done, total: None
) -> None:
    roots = absolute_roots(paths, library.catalogue.roots())
    scan(library.catalogue, roots, to_retry(library), report=report)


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
