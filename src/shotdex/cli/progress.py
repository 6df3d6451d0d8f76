"""Show how much video is done and how long the rest will take."""

import sys
import time
from collections.abc import Sequence

from shotdex.library.artifacts import Artifact
from shotdex.library.job import PROGRESS_PREFIX
from shotdex.library.library import Library
from shotdex.library.stages import SPEECH
from shotdex.library.store import log_of

_SECONDS_BETWEEN_LOGGED_LINES = 10
# Rough costs, so that the estimate holds as one stage gives way to the next.
_STAGE_WEIGHTS = {"pictures": 2.0, "screen-text": 2.0}
_SPEECH_WEIGHT = 3.0


def length_in_words(seconds: float) -> str:
    if seconds >= 3600:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.1f} min" if seconds >= 90 else f"{seconds:.0f} s"


class StatusLine:
    """Rewrites one line on a terminal; in a log, adds a line now and then."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown_at = time.monotonic() - _SECONDS_BETWEEN_LOGGED_LINES + 3

    def show(self, text: str) -> None:
        if time.monotonic() - self._shown_at >= (
            0.1 if self._live else _SECONDS_BETWEEN_LOGGED_LINES
        ):
            self._shown_at = time.monotonic()
            print(f"\r{text}\x1b[K" if self._live else f"{text}\n", end="", file=sys.stderr)
            sys.stderr.flush()

    def close(self) -> None:
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


class IndexProgress:
    """Follows the jobs that are still to run, through their outputs and logs."""

    def __init__(self, library: Library, artifacts: Sequence[Artifact]) -> None:
        stages = {f: a for artifact in artifacts for f, a in artifact.upstream().items()}
        lengths = library.catalogue.batch_seconds()
        todo = [
            (artifact, batch)
            for artifact in stages.values()
            if artifact.stage.scope == "batch"
            for batch in lengths
            if not library.path(artifact, batch).exists()
        ]
        self._jobs = {
            (library.path(artifact, batch), log_of(library.path(artifact, batch))): (
                (lengths[batch] + 60) * _STAGE_WEIGHTS.get(artifact.stage.name, 1.0)
            )
            for artifact, batch in todo
        }
        heard = 0.0
        for shard in stages.values():
            if shard.stage == SPEECH and not library.path(shard).exists():
                heard += (
                    seconds := sum(end - start for *_, (start, end) in shard.settings["units"])
                )
                output = library.path(shard)
                self._jobs[output, log_of(output)] = seconds * _SPEECH_WEIGHT
        for _, log in self._jobs:
            log.unlink(missing_ok=True)  # left by an interrupted run
        self._work, self._finished = sum(self._jobs.values()), 0.0
        self._seconds = sum(lengths.values())
        self._new_seconds = max(heard, sum(lengths[batch] for batch in {b for _, b in todo}))
        self._started = time.monotonic()

    def describe(self) -> str:
        fraction = self._fraction()
        done = self._seconds - self._new_seconds * (1 - fraction)
        text = f"Indexing: {fraction:.0%}"
        if self._seconds:
            text += f", {length_in_words(done)} of {length_in_words(self._seconds)} of video done"
        if 0.02 < fraction < 1:
            left = (time.monotonic() - self._started) * (1 - fraction) / fraction
            text += f", about {length_in_words(left)} left"
        return text

    def _fraction(self) -> float:
        running = 0.0
        for (output, log), work in list(self._jobs.items()):
            if not log.exists():
                continue
            if output.exists():
                self._finished += self._jobs.pop((output, log))
            else:
                reports = log.read_text(errors="replace").split(PROGRESS_PREFIX)[1:]
                running += work * float(reports[-1][:5] or 0) if reports else 0
        return (self._finished + running) / self._work if self._work else 1.0
