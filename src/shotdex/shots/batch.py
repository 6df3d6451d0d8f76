"""Decode a batch of the library into its stored form."""

from functools import cache

from shotdex.library.database import creating
from shotdex.library.decoded import SCHEMA, DecodedPiece, store_piece
from shotdex.library.identity import unchanged_path
from shotdex.library.job import Job
from shotdex.library.salvage import LastKnown
from shotdex.shots.tasks import KeyframeSettings, Task, decode_all

_OUT_OF_REACH = "was out of reach or changed while being read"


def decode_batch(job: Job) -> None:
    catalogue, settings = job.library.catalogue, KeyframeSettings(**job.settings)
    pieces = catalogue.pieces(job.batch)
    paths = {piece.video: unchanged_path(catalogue.files_of(piece.video)) for piece in pieces}
    tasks = [
        Task(path, catalogue.info(video), piece, settings, catalogue.prescription(video))
        for piece in pieces
        if (path := paths[video := piece.video])
    ]
    total, done = sum(task.work for task in tasks), 0.0
    last_known = cache(lambda: LastKnown(job.library))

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
