"""Stored keyframes, found by video and time. They need no access to the video itself."""

from pathlib import Path

from shotdex.library.library import Library
from shotdex.shots.stored import keyframe_jpeg
from shotdex.store.artifacts import Artifact
from shotdex.store.database import reading

# A keyframe of the very shot comes before a nearer one across a cut.
_NEAREST = """
SELECT batch, row FROM shots JOIN keyframes ON shot = shots.number WHERE video = :video
ORDER BY NOT (start <= :time AND :time < end), abs(time - :time) LIMIT 1
"""


def thumbnail(
    library: Library, shots: tuple[Artifact, Path], video: str, time: float
) -> bytes | None:
    """The JPEG that best stands for a moment; None for a video without pictures."""
    artifact, table = shots
    with reading(table) as database:
        found = database.execute(_NEAREST, {"video": video, "time": time}).fetchone()
    return found and keyframe_jpeg(library.path(artifact.inputs["decoded"], found[0]), found[1])
