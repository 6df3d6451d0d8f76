"""One file beside a video: what kind it is, what it says, and whether that is dialogue."""

from pathlib import Path
from typing import NamedTuple

from shotdex.errors import TransientError, UserError
from shotdex.inputs.dialogue import is_dialogue
from shotdex.inputs.limits import SUBTITLES
from shotdex.inputs.text import Warn, ignore
from shotdex.inputs.transcripts import SUBTITLE_FORMATS, Cue, cues_within, read_subtitles
from shotdex.library.identity import content_id
from shotdex.workers import isolated

INFO_JSON, META_XML, SCC = ".info.json", "_meta.xml", ".scc"
TIMED_KINDS = (*SUBTITLE_FORMATS, SCC)

_PARTIAL_TRACKS = ("forced", "signs", "chapters")
# Raise it when the test of dialogue changes, and each sidecar in reach is judged again.
_JUDGED = 1
_LEADER_SECONDS = 120  # a slate may have a cue


class Sidecar(NamedTuple):
    """`kind` is the name's ending; `track` what stands before it, as in film.en.srt.

    `origin` is the time in it at which the video starts.
    """

    path: str
    kind: str
    track: str
    content: str
    stands_for_speech: bool
    signature: str | None = None
    judged: int = 0
    origin: float = 0.0

    @property
    def identity(self) -> tuple:
        """All that shapes its text."""
        return self[1:4] + (self.origin,) * bool(self.origin)

    def is_current(self, track: str, signature: str) -> bool:
        return (self.track, self.signature, self.judged) == (track, signature, _JUDGED)


def judge_sidecar(
    path: str, kind: str, track: str, signature: str, video: Path, duration: float
) -> Sidecar:
    if kind in TIMED_KINDS:
        SUBTITLES.check(Path(path).stat().st_size, path)
    file = Sidecar(path, kind, track, content_id(Path(path)), False, signature, _JUDGED)
    try:
        cues = read_cues(file, ignore) if kind in TIMED_KINDS else []
        if origin := _origin(cues, kind, video, duration):
            cues = read_cues(file := file._replace(origin=origin), ignore)
    except TransientError:
        raise
    except UserError:  # the job that reads it says why
        return file
    is_whole = not any(word in track for word in _PARTIAL_TRACKS)
    said = cues_within(cues, duration, path, ignore)
    return file._replace(stands_for_speech=is_whole and is_dialogue(said, duration))


def read_cues(file: Sidecar, warn: Warn) -> list[Cue]:
    if file.kind == SCC:
        from shotdex.media.captions import read_scc

        return read_scc(Path(file.path), warn, file.origin)
    return [
        Cue(cue.text, *(max(round((t or 0) - file.origin, 3), 0.0) for t in (cue.start, cue.end)))
        for cue in read_subtitles(Path(file.path), warn)
    ]


def _origin(cues: list[Cue], kind: str, video: Path, duration: float) -> float:
    """Subtitles for a master count from its time code, often 01:00:00:00 or 10:00:00:00."""
    starts = [cue.start or 0.0 for cue in cues]
    if not starts or max(starts) < duration:
        return 0.0
    origin: float = isolated("shotdex.media.clock:read_clock", video).origin
    if not origin and kind == SCC:  # its times are time codes, whatever the video has kept
        origin = (min(starts) + 1) // 3600 * 3600  # an hour of drop-frame is a little short
    # At 29.97 frames a second, time code falls behind the clock by a thousandth.
    fits = 0 < origin - _LEADER_SECONDS <= min(starts) < origin * 1.001 + duration
    return origin if fits else 0.0
