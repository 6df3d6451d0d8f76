"""Decode a batch of the library into its stored form."""

from collections.abc import Callable

from shotdex.library.identity import unchanged_path
from shotdex.shots.salvage import LastKnown
from shotdex.shots.stored import SCHEMA, DecodedPiece, store_piece
from shotdex.shots.tasks import KeyframeSettings, Task, decode_all
from shotdex.store.database import creating
from shotdex.store.jobs import Job

_OUT_OF_REACH = "was out of reach or changed while being read"


def decode_batch(job: Job, settings: KeyframeSettings, last_known: Callable[[], LastKnown]) -> None:
    catalogue = job.library.catalogue
    pieces = catalogue.pieces(job.batch)
    paths = {piece.video: unchanged_path(catalogue.files_of(piece.video)) for piece in pieces}
    tasks = [
        Task(path, catalogue.info(video), piece, settings, catalogue.prescription(video))
        for piece in pieces
        if (path := paths[video := piece.video])
    ]
    total, done = sum(task.work for task in tasks), 0.0

    def store(decoded: DecodedPiece) -> None:
        if decoded.retry:
            job.unreached.add(decoded.piece.video)
            decoded, _ = last_known().piece(decoded.piece, decoded.problem)
        store_piece(database, decoded)

    with creating(job.output, SCHEMA) as database:
        for piece in pieces:
            if not paths[piece.video]:
                store(DecodedPiece(piece, problem=_OUT_OF_REACH, retry=True))
        for task, decoded in decode_all(tasks, job.threads):
            # What was read from a file that changed meanwhile must not pass for its content.
            if unchanged_path(catalogue.files_of(task.piece.video)) != task.path:
                decoded = DecodedPiece(task.piece, problem=_OUT_OF_REACH, retry=True)
            store(decoded)
            done += task.work
            job.report(done / total)
