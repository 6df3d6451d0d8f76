"""The table beside each sentence model in which this machine remembers vectors of texts."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from shotdex.machine import cache_folder

_FILE = "remembered.sqlite"
_LOCK_SECONDS = 60


@contextmanager
def remembered_vectors(model_folder: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(model_folder / _FILE, timeout=_LOCK_SECONDS)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
        yield database


def forget_vectors() -> None:
    """All, as they do not say whose they are. A query may have a file open, so none is deleted."""
    for path in (cache_folder() / "models").glob(f"*/{_FILE}"):
        with remembered_vectors(path.parent) as database:
            database.executescript("DELETE FROM vectors; VACUUM;")
