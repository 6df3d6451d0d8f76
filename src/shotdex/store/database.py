"""Open the SQLite files of a library."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from shotdex.errors import DamageError
from shotdex.storage import atomic
from shotdex.store.checksums import is_intact


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Open an artifact. It never changes, so it needs no locks, which network disks lack."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
        try:
            yield database
        except sqlite3.DatabaseError as error:
            if is_intact(path, thorough=True):
                raise
            raise DamageError(path) from error


@contextmanager
def creating(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    """Write an artifact, which appears only once it is complete."""
    with atomic(path) as scratch, closing(sqlite3.connect(scratch, uri=True)) as database:
        database.executescript(f"PRAGMA journal_mode = OFF; {schema}")
        yield database
        database.commit()


@contextmanager
def attached(database: sqlite3.Connection, path: Path) -> Iterator[None]:
    """Let an artifact that is being created read the tables of another, as `other.<table>`."""
    database.commit()
    database.execute("ATTACH ? AS other", [f"{path.absolute().as_uri()}?immutable=1"])
    yield
    database.commit()
    database.execute("DETACH other")
