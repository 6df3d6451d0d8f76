"""Trace a file from outside, and hand over the evidence of a trace or of a pair."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from shotdex.copies.detector import Copy, CopyDetector
from shotdex.copies.listing import row_of
from shotdex.copies.traces import Trace, traces_of
from shotdex.errors import UserError
from shotdex.export.evidence import write_report, write_video
from shotdex.library.library import Library
from shotdex.media.info import MediaInfo
from shotdex.terminal import printable
from shotdex.web.api.exports import written
from shotdex.web.comparisons import State
from shotdex.web.duplicates import file_key
from shotdex.web.replies import Json, NotFoundError
from shotdex.web.services import Now, Server, Services
from shotdex.web.snapshot import Snapshot

router = APIRouter()

Evidence = Literal["report", "side-by-side"]
_WRITERS = {
    "report": (write_report, "-evidence.html"),
    "side-by-side": (write_video, "-side-by-side.mp4"),
}
_LONGEST_STEM = 50


@router.post("/traces")
async def upload(request: Request, now: Now, server: Server, name: str) -> Json:
    """The body is a clip, picture or sound file, and the look-up begins."""
    now.part("fingerprints", "shots,fingerprints")
    received = await server.uploads.receive(request, name)
    return await run_in_threadpool(trace, now, server, received.id)


@router.get("/traces/{trace}")
def trace(now: Now, server: Server, trace: str) -> Json:
    """How far the look-up is; when done, the verdict and each stretch's source."""
    clip = server.uploads.get(trace)
    told, copies = server.comparisons.trace(now, clip)
    answer = told | {"trace": clip.id, "clip": clip.describe()}
    if copies is None:
        return Json(answer)
    found = _trace_of(now, clip.path, clip.info, copies)
    sources = [
        now.describe(video) | {"video": str(paths[0]), "paths": list(map(str, paths))}
        for video, paths in found.origins
    ]
    rows = [
        row_of(copy)
        | {"query": clip.path.name, "id": sources[origin]["id"], "source": origin}
        | {"lane": lane, "dubbed": is_dubbed}
        for copy, origin, lane, is_dubbed, _ in found.stretches
    ]
    findings = {"verdict": found.verdict, "notes": found.notes, "gaps": found.gaps}
    return Json(answer | findings | {"sources": sources, "rows": rows})


@router.delete("/traces/{trace}")
async def forget(server: Server, trace: str) -> Json:
    """Delete the uploaded file now."""
    server.uploads.forget(trace)
    await run_in_threadpool(server.comparisons.forget, trace)
    return Json({})


@router.post("/traces/{trace}/{kind}")
async def evidence_of_trace(
    request: Request, now: Now, server: Server, trace: str, kind: Evidence
) -> Response:
    """What `shotdex copies FILE` writes with --report or --side-by-side."""
    clip = server.uploads.get(trace)
    copies = _finished(await run_in_threadpool(server.comparisons.trace, now, clip))
    found = await run_in_threadpool(_trace_of, now, clip.path, clip.info, copies)
    return await _evidence(request, now, server, found, kind)


@router.post("/pairs/{video}/{kind}")
async def evidence_of_pair(
    request: Request,
    now: Now,
    server: Server,
    video: str,
    kind: Evidence,
    query_file: str,
    file: str,
) -> Response:
    """The same for a pair from the comparison of a video, named as its rows name it."""
    found = _finished(await run_in_threadpool(server.comparisons.state, now, video))
    copies = [c for c in found if (file_key(c.query), file_key(c.video)) == (query_file, file)]
    if not copies:
        raise NotFoundError("these two files have no footage in common")
    query, other = copies[0].query, copies[0].video
    info = now.info(now.ids[str(query)])
    pair = await run_in_threadpool(_trace_of, now, query, info, copies, other)
    return await _evidence(request, now, server, pair, kind)


def _finished(state: State) -> list[Copy]:
    if state.copies is None:
        raise UserError(state.told.get("reason", "the look-up has not finished"))
    return state.copies


def _trace_of(
    now: Snapshot, query: Path, info: MediaInfo, copies: list[Copy], other: Path | None = None
) -> Trace:
    return traces_of(CopyDetector(Library(now.library.folder)), {query: info}, copies, other)[0]


async def _evidence(
    request: Request, now: Snapshot, server: Services, found: Trace, kind: Evidence
) -> Response:
    writer, ending = _WRITERS[kind]
    name = printable(found.query.stem)[:_LONGEST_STEM] + ending
    return await written(request, server, name, writer, now.library.folder, [found])
