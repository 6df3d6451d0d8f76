"""Export a selection."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from shotdex.errors import UserError
from shotdex.export.formats import FORMATS, export
from shotdex.export.rows import Hit
from shotdex.library.library import Library
from shotdex.web.api.fields import Seconds, Span
from shotdex.web.replies import NotFoundError, noted
from shotdex.web.services import Now, Server, Services
from shotdex.web.snapshot import Snapshot

router = APIRouter()


class Labelled(Span):
    label: str = ""


class Order(BaseModel):
    format: str
    hits: Annotated[list[Labelled], Field(max_length=5000)]
    pad: Seconds = 0.0
    drop_frame: bool = False


@router.post("/export")
async def export_hits(request: Request, now: Now, server: Server, order: Order) -> Response:
    """The file that `shotdex export` would write; its notes are in the header Shotdex-Notes."""
    if order.format not in FORMATS:
        raise UserError(f"the format must be one of {', '.join(FORMATS)}")
    paths = await run_in_threadpool(lambda: {hit.id: _path(now, hit.id) for hit in order.hits})
    hits = [Hit(paths[hit.id], hit.start, hit.end, hit.label) for hit in order.hits]
    asked = (hits, order.format, now.library.folder, order.pad, order.drop_frame)
    name = f"shotdex{FORMATS[order.format].suffixes[0]}"
    return await written(request, server, name, _export, *asked)


async def written(
    request: Request, server: Services, name: str, write: Callable[..., list[str]], *arguments: Any
) -> Response:
    """Send the file that a worker writes to its first argument, with the notes that it returns."""
    with ExitStack() as cleanup:
        output = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=server.scratch)), name)
        notes = await server.exporters.run(request, write, output, *arguments)
        return FileResponse(
            output,
            headers=noted(notes),
            filename=name,
            background=BackgroundTask(cleanup.pop_all().close),
        )


def _path(now: Snapshot, video: str) -> Path:
    """A missing file can still go into a timeline; one with other content cannot."""
    known = Path(now.describe(video)["video"])
    try:
        return now.file(video)
    except NotFoundError:
        if known.exists():
            raise
        return known


def _export(
    output: Path, hits: list[Hit], name: str, library: Path, pad: float, drop_frame: bool
) -> list[str]:
    return export(hits, name, output, Library(library), pad, drop_frame)
