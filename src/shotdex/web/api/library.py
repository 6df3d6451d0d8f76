"""What the library holds."""

from collections import Counter

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from shotdex.export.formats import FORMATS
from shotdex.library.library import Library
from shotdex.models.concepts import general_concepts
from shotdex.search.filters import files_in_folders
from shotdex.search.syntax import Conditions
from shotdex.status import file_statuses
from shotdex.text.passages import read_passages
from shotdex.web.api.fields import Limit, Offset, Several
from shotdex.web.guard import UPLOAD_LIMIT_MB
from shotdex.web.replies import Json
from shotdex.web.services import Now, Server

router = APIRouter()


@router.get("/version")
def version(now: Now, server: Server) -> Json:
    """A value that changes whenever the library does."""
    server.searchers.warm(now)
    return Json({"version": now.version})


@router.get("/library")
def library(now: Now, server: Server) -> Json:
    """The parts that are built, and the choices for filters and exports."""
    return Json(
        {
            "version": now.version,
            "folder": str(now.library.folder),
            "videos": len(now.records),
            "parts": list(now.parts),
            "is_current": now.is_current,
            "folders": now.folders,
            "tags": [concept.name for concept in general_concepts()],
            "subjects": server.labelling.subject_names,
            "formats": {name: known.summary for name, known in FORMATS.items()},
            "upload_limit_mb": UPLOAD_LIMIT_MB,
        }
    )


@router.get("/status")
def status(now: Now, state: str = "", offset: Offset = 0, limit: Limit = 200) -> Json:
    """The rows of `shotdex status`, and how many files are in each state."""
    files = file_statuses(Library(now.library.folder))
    chosen = [file for file in files if state in ("", file.state)]
    rows = [file._asdict() for file in chosen[offset : offset + limit]]
    return Json({"counts": Counter(f.state for f in files), "total": len(chosen), "rows": rows})


@router.get("/videos")
async def videos(
    request: Request,
    now: Now,
    server: Server,
    folder: Several,
    subject: Several,
    offset: Offset = 0,
    limit: Limit = 60,
) -> Json:
    """The library's videos, in the order of their paths."""
    chosen, within = list(now.records), Conditions(folders=tuple(folder))
    if files := await run_in_threadpool(files_in_folders, Library(now.library.folder), within):
        chosen = list(dict.fromkeys(files[path] for path in sorted(files)))
    if (about := await server.labelling.videos_about(request, now, subject)) is not None:
        chosen = [video for video in chosen if video in about]
    rows = list(map(now.describe, chosen[offset : offset + limit]))
    return Json({"total": len(chosen), "rows": rows})


@router.get("/videos/{video}")
def video(now: Now, video: str) -> Json:
    """A video's paths, shots and text."""
    info, table = now.info(video), now.parts.get("passages")
    passages = table and [p._asdict() for p in read_passages(table[1], video)]
    details = {
        "paths": [str(record.path) for record in now.records[video]],
        "width": info.width,
        "height": info.height,
        "frame_rate": info.frame_rate,
        "shots": [{"shot": s.id, "start": s.start, "end": s.end} for s in now.shots(video)],
        "passages": passages,
    }
    return Json(now.describe(video) | details)


@router.get("/videos/{video}/tags")
async def tags(request: Request, now: Now, server: Server, video: str) -> Json:
    """The rows of `shotdex tags` for one video."""
    return Json(await server.labelling.tags(request, now, video))


@router.get("/videos/{video}/subjects")
async def subjects(request: Request, now: Now, server: Server, video: str) -> Json:
    """The rows of `shotdex subjects` for one video, best first."""
    now.info(video)
    return Json((await server.labelling.subjects(request, now)).get(video, []))
