"""Search, and the pictures and clips that are uploaded as examples."""

import secrets
from pathlib import Path
from typing import Annotated

import anyio
from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from shotdex.errors import MediaError, UserError
from shotdex.inputs.limits import QUERY_CHARACTERS
from shotdex.inputs.topics import Example, Topic
from shotdex.media.formats import has_media_name
from shotdex.media.probe import probe
from shotdex.search.listing import parse_filters
from shotdex.search.notes import notes_on
from shotdex.search.searcher import Hit, Searcher
from shotdex.search.syntax import parse_query
from shotdex.storage import atomic
from shotdex.web.api.fields import Several
from shotdex.web.replies import Json, NotFoundError, noted
from shotdex.web.services import Now, Server
from shotdex.workers import isolated

router = APIRouter()

_EXAMPLE_SECONDS = 60.0
_KEPT_EXAMPLE_BYTES = 10**9


@router.get("/search")
async def search(
    request: Request,
    now: Now,
    server: Server,
    example: Several,
    right: Several,
    wrong: Several,
    folder: Several,
    tag: Several,
    subject: Several,
    where: Several,
    q: Annotated[str, Query(max_length=QUERY_CHARACTERS)] = "",
    top: Annotated[int, Query(ge=1, le=1000)] = 60,
) -> Json:
    """The rows of `shotdex search`, each with its video's `id` and `kind`.

    What the command notes is in the header Shotdex-Notes.
    """
    words, conditions = parse_query(q)
    conditions = conditions.adding(**vars(parse_filters(where)))
    conditions = conditions.adding(right=right, wrong=wrong, folders=folder, tags=tag)
    if not (words or example or right or subject or conditions.has_filters):
        raise UserError("give words to search for, a filter, or an example")
    among, examples = await server.labelling.videos_about(request, now, subject), []
    for name in example:
        examples.append(await run_in_threadpool(_example, server.scratch / "examples", name))
    topics = [Topic("1", words, tuple(examples))]

    def answer(searcher: Searcher) -> tuple[list[Hit], list[str]]:
        hits = searcher.search(topics, top, True, conditions, among)
        return hits, notes_on(words, conditions, searcher.library)

    hits, notes = await server.searchers.run(now, answer)
    known = [(hit, now.ids[hit.video]) for hit in hits if hit.video in now.ids]
    rows = [hit._asdict() | {"id": video, "kind": now.info(video).kind} for hit, video in known]
    return Json(rows, headers=noted(notes))


@router.post("/examples")
async def upload(request: Request, server: Server, name: str) -> Json:
    """The body is a picture or clip; only the suffix of `name` is used."""
    suffix = Path(name).suffix.lower() if has_media_name(Path(name)) else ""
    path = server.scratch / "examples" / f"{secrets.token_hex(8)}{suffix}"
    with atomic(path) as scratch:
        async with await anyio.open_file(scratch, "wb") as file:
            async for chunk in request.stream():
                await file.write(chunk)
        try:
            if (await run_in_threadpool(isolated, probe, scratch)).kind == "audio":
                raise MediaError("has no pictures")
        except MediaError as error:
            raise UserError(f"{name}: {error}") from error
    _drop_oldest(path.parent)
    return Json({"example": path.name})


def _example(folder: Path, name: str) -> Example:
    path = next((path for path in folder.glob("[!.]*") if path.name == name), None)
    if path is None:
        raise NotFoundError("the example is no longer on the server: drop it on the page again")
    is_long = probe(path).duration > _EXAMPLE_SECONDS
    return Example(path, 0.0, _EXAMPLE_SECONDS) if is_long else Example(path)


def _drop_oldest(folder: Path) -> None:
    kept = 0
    for path in sorted(folder.glob("[!.]*"), key=lambda path: -path.stat().st_mtime):
        if (kept := kept + path.stat().st_size) > _KEPT_EXAMPLE_BYTES:
            path.unlink()
