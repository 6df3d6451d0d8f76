"""The job that transcribes speech, where a voice is heard."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from shotdex.errors import MediaError, as_problem
from shotdex.inputs.transcripts import Cue
from shotdex.library.records import FileRecord
from shotdex.machine import A_CORE
from shotdex.media.audio import read_sound, sound_tracks
from shotdex.media.info import MediaInfo
from shotdex.media.subtitles import has_subtitles
from shotdex.models.source import ModelSource
from shotdex.models.voice import RATE, voiced_spans
from shotdex.models.whisper import Whisper
from shotdex.store.jobs import Job
from shotdex.text.passages import SPEECH, Passage
from shotdex.text.shards import Result, build_shard, unchanged
from shotdex.workers import isolated

# A long recording is cut at the quietest moment this near to each planned cut.
_SLACK_SECONDS = 3
_QUIET_SECONDS = 0.2


def transcribe_shard(
    job: Job, model: Path, units: list, language: str | None, always: bool
) -> None:
    infos, loading = job.library.catalogue.infos(), threading.Lock()

    @cache
    def load() -> Whisper:
        return Whisper(ModelSource.read(model), job.threads, language)

    def whisper() -> Whisper:
        with loading:
            return load()

    def listen(video: str, files: list[FileRecord], span: list[float]) -> Result:
        with unchanged(files) as path:
            try:
                if not always and isolated(has_subtitles, path):
                    return [], ""
                cues = transcribe(path, infos[video], span[0], span[1], whisper)
            except MediaError as error:
                return [], f"{path}: {as_problem(error)}"
        return [Passage(video, SPEECH, "", cue.start, cue.end, cue.text) for cue in cues], ""

    build_shard(job, units, listen)


def transcribe(
    path: Path, info: MediaInfo, start: float, end: float, whisper: Callable[[], Whisper]
) -> list[Cue]:
    """What is said in a span of a file. `whisper` is called only if there is a voice."""
    heard = None
    for track in isolated(sound_tracks, path):
        with A_CORE:
            samples, offset = _between_pauses(path, info, track, start, end)
            spans = voiced_spans(samples)
        voiced = sum(last - first for first, last in spans)
        # A commentary or a dub has about as much speech as the main track, which comes first.
        if voiced and (heard is None or voiced > 2 * heard[0]):
            heard = voiced, samples, offset, spans
        if heard and heard[0] > len(samples) / 2:
            break
    if heard is None:
        return []
    _, samples, offset, spans = heard
    found = whisper().transcribe([samples[first:last] for first, last in spans])
    return [
        Cue(cue.text, *(round(offset + first / RATE + (t or 0), 3) for t in (cue.start, cue.end)))
        for (first, _), cues in zip(spans, found, strict=True)
        for cue in cues
    ]


def _between_pauses(
    path: Path, info: MediaInfo, track: int, start: float, end: float
) -> tuple[np.ndarray, float]:
    """The span's samples and their start. Neighbouring spans find the same cut between them."""
    cuts_start, cuts_end = start > 0, end < info.duration - _SLACK_SECONDS
    offset = start - _SLACK_SECONDS * cuts_start
    until = end + _SLACK_SECONDS * cuts_end
    samples = isolated(read_sound, path, info, RATE, offset, until, track)
    around = 2 * _SLACK_SECONDS * RATE
    first = _quietest(samples[:around]) if cuts_start else 0
    last = len(samples) - around + _quietest(samples[-around:]) if cuts_end else len(samples)
    return samples[first:last], offset + first / RATE


def _quietest(samples: np.ndarray) -> int:
    size = round(_QUIET_SECONDS * RATE)
    blocks = samples[: len(samples) // size * size].reshape(-1, size)
    return int(np.argmin((blocks**2).sum(axis=1))) * size + size // 2
