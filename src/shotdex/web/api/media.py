"""A video's pictures and sound. Every route names it by id, never by path."""

import math

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from shotdex.errors import UserError
from shotdex.web import convert
from shotdex.web.api.fields import Seconds
from shotdex.web.playback import PREVIEW_FRAMES, SEGMENT_SECONDS, direct_type, segment_type
from shotdex.web.replies import LASTING, Json, NotFoundError
from shotdex.web.services import Now, Server

router = APIRouter(prefix="/videos/{video}")


@router.get("/thumbnail")
def thumbnail(now: Now, video: str, at: Seconds = 0.0) -> Response:
    """The stored keyframe for a time."""
    return _jpeg(now.thumbnail(video, at))


@router.get("/preview")
async def preview(
    request: Request, now: Now, server: Server, video: str, start: Seconds, end: Seconds
) -> Response:
    """Eight frames side by side; stored keyframes, if the file is out of reach."""
    if (info := now.info(video)).kind != "video" or not start <= end <= info.duration + 1:
        raise UserError("that is not a stretch of moving pictures")
    times = [start + (end - start) * (n + 0.5) / PREVIEW_FRAMES for n in range(PREVIEW_FRAMES)]
    try:
        path = await run_in_threadpool(now.file, video)
    except NotFoundError:
        stored = await run_in_threadpool(lambda: [now.thumbnail(video, time) for time in times])
        return Response(convert.side_by_side(stored), media_type="image/jpeg")
    return _jpeg(await server.players.run(request, convert.preview, path, info, times))


@router.get("/picture")
async def picture(
    request: Request, now: Now, server: Server, video: str, at: Seconds = 0.0
) -> Response:
    """A large JPEG of a still, or of the frame at a time."""
    path = await run_in_threadpool(now.file, video)
    return _jpeg(await server.players.run(request, convert.picture, path, now.info(video), at))


@router.get("/playback")
def playback(now: Now, video: str) -> Json:
    """How to play a video, or an error that says why it cannot be played."""
    path, info = now.file(video), now.info(video)
    ways = {
        "direct": info.kind != "still" and direct_type(path, info) is not None,
        "segment_type": segment_type(info),
        "segment_seconds": SEGMENT_SECONDS,
    }
    return Json(now.describe(video) | ways)


@router.get("/file")
def file(now: Now, video: str) -> Response:
    """The file as it is, whole or by byte ranges."""
    path, info = now.file(video), now.info(video)
    known = info.kind != "still" and direct_type(path, info)
    return FileResponse(path, headers=LASTING, media_type=known or "application/octet-stream")


@router.get("/segments/{number}")
async def segment(request: Request, now: Now, server: Server, video: str, number: int) -> Response:
    """Four seconds as a fragmented MP4, counted from 0."""
    path, info = await run_in_threadpool(now.file, video), now.info(video)
    if not 0 <= number < math.ceil(info.duration / SEGMENT_SECONDS):
        raise NotFoundError("the video has no such segment")
    data = await server.players.run(request, convert.segment, path, info, number)
    return Response(data, headers=LASTING, media_type="video/mp4")


def _jpeg(data: bytes) -> Response:
    return Response(data, headers=LASTING, media_type="image/jpeg")
