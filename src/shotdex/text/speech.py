"""The job that transcribes speech, where a voice is heard."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from shotdex.errors import MediaError, as_problem
from shotdex.library.records import FileRecord
from shotdex.machine import A_CORE
from shotdex.media.info import MediaInfo
from shotdex.media.mixing import block_powers
from shotdex.media.subtitles import has_subtitles
from shotdex.media.tracks import Sound, read_tracks
from shotdex.models.source import ModelSource
from shotdex.models.voice import RATE
from shotdex.models.whisper import Whisper
from shotdex.store.jobs import Job
from shotdex.text.passages import SPEECH, Passage
from shotdex.text.shards import Result, build_shard, unchanged
from shotdex.text.spoken import SpokenCue, Utterance, spoken_cues
from shotdex.text.voices import sources_of, spans_to_hear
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
        return [Passage(video, SPEECH, *cue) for cue in cues], ""

    build_shard(job, units, listen)


def transcribe(
    path: Path, info: MediaInfo, start: float, end: float, whisper: Callable[[], Whisper]
) -> list[SpokenCue]:
    """What is said in a span of a file. `whisper` is called only if there is a voice."""
    with A_CORE:
        sounds, offset = between_pauses(path, info, start, end)
        sources = list(sources_of(sounds))
        spans = spans_to_hear(sources)
    tracks, utterances = [sound.track for sound in sounds], []
    for number, ((track, samples), own) in enumerate(zip(sources, spans, strict=True)):
        is_dub = track.is_alternative_to(tracks[0]) and not track.is_commentary
        for language, words in whisper().transcribe(samples, own, is_dub) if own else ():
            timed = [word.later(offset) for word in words]
            utterances.append(Utterance(number, track, language, timed))
    return spoken_cues(utterances, tracks)


def between_pauses(
    path: Path, info: MediaInfo, start: float, end: float
) -> tuple[list[Sound], float]:
    """The span's sound and its start. Neighbouring spans find the same cut between them."""
    cuts_start, cuts_end = start > 0, end < info.duration - _SLACK_SECONDS
    offset = start - _SLACK_SECONDS * cuts_start
    until = end + _SLACK_SECONDS * cuts_end
    sounds = isolated(read_tracks, path, info, RATE, offset, until)
    if not sounds:
        return [], offset
    around, count = 2 * _SLACK_SECONDS * RATE, len(sounds[0].samples)
    first = _quietest(sounds, slice(around)) if cuts_start else 0
    last = count - around + _quietest(sounds, slice(-around, None)) if cuts_end else count
    return [Sound(track, samples[first:last]) for track, samples in sounds], offset + first / RATE


def _quietest(sounds: list[Sound], within: slice) -> int:
    size = round(_QUIET_SECONDS * RATE)
    powers = [block_powers(each, size) for sound in sounds for each in sound.samples[within].T]
    return int(np.argmin(np.sum(powers, axis=0))) * size + size // 2
