"""Stand in for a video that cannot be decoded now, with what the library last held of it."""

import sqlite3
from contextlib import suppress
from functools import cache
from pathlib import Path

from shotdex.errors import DamageError
from shotdex.library.library import Library
from shotdex.library.records import Piece
from shotdex.shots.stored import SCHEMA, DecodedPiece, Keyframe, store_piece
from shotdex.store.artifacts import Artifact
from shotdex.store.checksums import seal
from shotdex.store.database import creating, reading
from shotdex.store.files import key_of, name_of, stored_artifacts

_SPAN = "video = :video AND (time >= :start OR :start = 0) AND time < :end"
_CUTS = f"SELECT time FROM (SELECT video, start AS time FROM shots) WHERE time > 0 AND {_SPAN}"
_KEYFRAMES = f"""SELECT time, batch, row FROM shots JOIN keyframes ON shot = shots.number
                 WHERE {_SPAN} ORDER BY row"""


class LastKnown:
    """Shots come from the table that queries read, and pictures from its batches where they can."""

    def __init__(self, library: Library, shots: tuple[Artifact, Path] | None) -> None:
        self._library, self._found = library, shots

    def piece(self, piece: Piece, problem: str) -> tuple[DecodedPiece, list[int]]:
        """Also gives the rows that its keyframes had."""
        decoded = DecodedPiece(piece, problem=problem, retry=True)
        if not self._found or self._library.catalogue.prescription(piece.video):
            return decoded, []
        (artifact, table), span = self._found, piece._asdict()
        with reading(table) as database:
            ends = database.execute("SELECT reached FROM videos WHERE id = :video", span).fetchone()
            decoded.boundaries = [time for (time,) in database.execute(_CUTS, span)]
            keyframes = database.execute(_KEYFRAMES, span).fetchall()
        if ends and ends[0] is not None:
            decoded.reached = min(ends[0], piece.end)
        jpegs: dict[float, bytes] = {}
        for batch in {batch for _, batch, _ in keyframes}:
            path = self._library.path(artifact.inputs["decoded"], batch)
            jpegs |= _readable_pictures(path, "keyframes", piece)
            decoded.samples += _readable_pictures(path, "samples", piece).items()
        decoded.keyframes = [Keyframe(time, jpegs.get(time, _grey())) for time, *_ in keyframes]
        return decoded, [row for *_, row in keyframes]

    def is_made_from(self, output: Path) -> bool:
        if not self._found or self._found[0].inputs["decoded"].folder != name_of(output.parent):
            return False
        with reading(self._found[1]) as table:
            query = "SELECT 1 FROM origins WHERE instr(key, ?)"
            return bool(table.execute(query, [key_of(output)]).fetchone())


def salvage_batch(library: Library, shots: tuple[Artifact, Path] | None, output: Path) -> bool:
    """Rewrite a damaged batch of decoded videos from the table of shots. Say if it was done.

    Keyframes keep their rows, so that the indexes and vectors made from them still hold. Each video
    is decoded again as soon as it is in reach.
    """
    catalogue, batch, last_known = library.catalogue, key_of(output), LastKnown(library, shots)
    if not last_known.is_made_from(output):
        return False
    with creating(output, SCHEMA) as database:
        for piece in catalogue.pieces(batch):
            store_piece(database, *last_known.piece(piece, "its stored pictures were damaged"))
        fillers = ((row, _grey()) for row in range(_count_vectors(library, output)))
        database.executemany("INSERT OR IGNORE INTO keyframes VALUES (?, '', 0, NULL, ?)", fillers)
    seal(output, {piece.video for piece in catalogue.pieces(batch)})
    return True


def _count_vectors(library: Library, decoded: Path) -> int:
    """They have rows for the videos that have left the batch too."""
    import numpy as np

    for artifact in stored_artifacts(library.store):
        if artifact.stage.name == "pictures" and name_of(decoded.parent) in artifact.upstream():
            with suppress(OSError, ValueError):
                return len(np.load(library.path(artifact, key_of(decoded)), mmap_mode="r"))
    return 0


def _readable_pictures(path: Path, table: str, piece: Piece) -> dict[float, bytes]:
    from shotdex.media.jpeg import is_jpeg

    pictures = {}
    with suppress(DamageError, sqlite3.DatabaseError, UnicodeDecodeError), reading(path) as batch:
        for time, jpeg in batch.execute(
            f"SELECT time, jpeg FROM {table} WHERE {_SPAN}", piece._asdict()
        ):
            if isinstance(jpeg, bytes) and is_jpeg(jpeg):
                pictures[time] = jpeg
    return pictures


@cache
def _grey() -> bytes:
    import numpy as np

    from shotdex.media.jpeg import to_jpeg

    return to_jpeg(np.full((90, 160, 3), 128, np.uint8))
