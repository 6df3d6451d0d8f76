"""Shared footage, and the pairs that are marked "not a copy"."""

from fastapi import APIRouter, Request

from shotdex.library.marks import Marks
from shotdex.web.replies import Json
from shotdex.web.services import Now, Server

router = APIRouter()


@router.get("/copies")
def copies(now: Now, server: Server, video: str | None = None) -> Json:
    """How far the comparison is, of the library or of one video; when done, its `rows`."""
    answer, dismissed = server.comparisons.state(now, video), Marks(now.library).not_copies()
    for row in answer.get("rows", ()):
        query, other = now.ids[row["query"]], now.ids[row["video"]]
        row |= {"query_id": query, "id": other, "not_a_copy": {query, other} in dismissed}
    return Json(answer)


@router.post("/copies")
def compare(now: Now, server: Server, video: str | None = None) -> Json:
    """Begin the comparison, unless it is running or done."""
    server.comparisons.start(now, video)
    return copies(now, server, video)


@router.put("/not-copies/{video}/{other}")
@router.delete("/not-copies/{video}/{other}")
def mark(request: Request, now: Now, video: str, other: str) -> Json:
    """PUT marks a pair as not a copy; DELETE takes that back."""
    now.info(video)
    now.info(other)
    Marks(now.library).set_not_copy(video, other, marked := request.method == "PUT")
    return Json({"not_a_copy": marked})
