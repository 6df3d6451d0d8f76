"""The one home of what this machine keeps outside the workflow. All of it can be made again.

models/<export>/      a converted model, with the vectors of fixed word lists
libraries/<library>/  what queries worked out about a library's videos
files/                features of training files, and vectors of documents' sentences
"""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from shotdex.machine import cache_folder
from shotdex.storage import atomic, digest, remove

if TYPE_CHECKING:
    import numpy as np

Arrays = Mapping[str, "np.ndarray"]

# Within a library's cache. It takes hours to make, holds only ids and times, and prunes itself.
SHARED_FOOTAGE = "shared-footage"


def model_cache(*key: object) -> Path:
    return cache_folder() / "models" / digest(*key)


def library_cache(library: Path) -> Path:
    return cache_folder() / "libraries" / digest(str(library))


def file_cache() -> Path:
    return cache_folder() / "files"


def forget_contents(library: Path) -> None:
    """After erasing a video. Sentence vectors do not say whose they are, so all of them go."""
    for path in library_cache(library).glob("*"):
        if path.name != SHARED_FOOTAGE:
            remove(path)
    for path in file_cache().glob("*.sqlite"):  # a query may have one open, so none is deleted
        with vector_table(path.stem) as database:
            database.executescript("DELETE FROM vectors; VACUUM;")


def make_once(path: Path, make: Callable[[Path], None]) -> None:
    if path.exists():
        return
    from filelock import FileLock

    with FileLock(f"{path}.lock"):
        if path.exists():
            return
        try:
            with atomic(path) as scratch:
                make(scratch)
        except OSError:
            # Some shared disks lock only within one host. Then the first to finish has won.
            if not path.exists():
                raise


def cached_arrays(folder: Path, key: object, make: Callable[[], Arrays]) -> dict[str, "np.ndarray"]:
    import numpy as np

    make_once(
        path := arrays_file(folder, key), lambda to: np.savez(to, allow_pickle=False, **make())
    )
    with np.load(path) as stored:
        return dict(stored)


def arrays_file(folder: Path, key: object) -> Path:
    return folder / f"{digest(key)}.npz"


@contextmanager
def vector_table(model: str) -> Iterator[sqlite3.Connection]:
    """For more texts than could each have a file."""
    file_cache().mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file_cache() / f"{model}.sqlite", timeout=60)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
        yield database
