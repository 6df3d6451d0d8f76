"""Transcribe spans of speech with Whisper.

Whisper was trained on 30 seconds padded with silence, and its encoder's cost grows faster than
that length. So a span gets only a few seconds of padding, and is heard again with all of it if
its language or the result is unsure, or the result repeats itself.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from shotdex.errors import UserError
from shotdex.features.model_source import ModelSource
from shotdex.features.runtime import exported
from shotdex.features.voice import RATE, at_full_level
from shotdex.inputs.transcripts import Cue

EXPORT_VERSION = "whisper 1"

_PADDING_SECONDS, _SHORTEST_SECONDS, _FULL_SECONDS = 4, 10, 30
_TOKENS_PER_SECOND = 14
_SECONDS_PER_TIME_TOKEN = 0.02
# Mean log probabilities of a token.
_SURE, _PLAUSIBLE = -0.7, -1.0
_SURE_OF_LANGUAGE = 0.8
# Speech does not compress as well as a loop does.
_MAX_COMPRESSION = 2.2
_STUTTER = re.compile(r"(\D{2,12}?)\1{6}")
_HUM = re.compile(r"\W*[a-z]*([a-z])\1{3,}[a-z]*\W*", re.IGNORECASE)


class _Heard(NamedTuple):
    """`languages` are codes with their probabilities, the likeliest first."""

    samples: np.ndarray
    encoded: Any
    fully_padded: bool
    languages: list[tuple[str, float]]


class _Reading(NamedTuple):
    cues: list[Cue]
    log_probability: float
    loops: bool


class Whisper:
    """Each span runs alone on one thread, so no result depends on `threads`."""

    def __init__(self, source: ModelSource, threads: int, language: str | None = None) -> None:
        from faster_whisper import WhisperModel

        folder = exported(source, "shotdex.features.whisper_export", EXPORT_VERSION)
        self._whisper = WhisperModel(
            str(folder), "cpu", compute_type="int8", cpu_threads=1, num_workers=threads
        )
        known = self._whisper.supported_languages
        if language and language not in known:
            raise UserError(f"setting text.language: {source.name} knows no language {language!r}")
        self._language = language or (known[0] if len(known) == 1 else None)
        self._threads = threads

    def transcribe(self, spans: Sequence[np.ndarray]) -> list[list[Cue]]:
        """For each span of one recording, at most 30 s of mono samples, cues timed from 0."""
        with ThreadPoolExecutor(self._threads) as pool:
            heard = list(pool.map(self._hear, spans))
            return list(pool.map(self._best_reading, heard, _languages(heard)))

    def _hear(self, samples: np.ndarray, padding: int = _PADDING_SECONDS) -> _Heard:
        seconds = min(max(len(samples) // RATE + 1 + padding, _SHORTEST_SECONDS), _FULL_SECONDS)
        padded = np.pad(at_full_level(samples), (0, seconds * RATE - len(samples)))
        encoded = self._whisper.encode(self._whisper.feature_extractor(padded, padding=0))
        languages = [(self._language or "", 1.0)]
        if not self._language:
            [guesses] = self._whisper.model.detect_language(encoded)
            languages = [(token.strip("<|>"), probability) for token, probability in guesses]
        if languages[0][1] < _SURE_OF_LANGUAGE and seconds < _FULL_SECONDS:
            return self._hear(samples, _FULL_SECONDS)
        return _Heard(samples, encoded, seconds == _FULL_SECONDS, languages)

    def _best_reading(self, heard: _Heard, language: str) -> list[Cue]:
        seconds = len(heard.samples) / RATE
        readings = [self._decode(heard.encoded, language, seconds)]
        if (readings[0].loops or readings[0].log_probability < _SURE) and not heard.fully_padded:
            heard = self._hear(heard.samples, _FULL_SECONDS)
            readings.append(self._decode(heard.encoded, language, seconds))
        if readings[-1].loops:
            readings.append(self._decode(heard.encoded, language, seconds, no_repeat_ngram_size=4))
        usable = [r for r in readings if not r.loops and r.log_probability >= _PLAUSIBLE]
        return max(usable, key=lambda reading: reading.log_probability).cues if usable else []

    def _decode(self, encoded: Any, language: str, seconds: float, **options: int) -> _Reading:
        from faster_whisper.tokenizer import Tokenizer

        model = self._whisper.model
        tokenizer = Tokenizer(
            self._whisper.hf_tokenizer, model.is_multilingual, "transcribe", language
        )
        most = min(int(seconds * _TOKENS_PER_SECOND) + 12, 220)
        [result] = model.generate(
            encoded,
            [tokenizer.sot_sequence],
            beam_size=1,
            max_length=2 * most,  # half of it is kept for a prompt
            return_scores=True,
            **options,
        )
        cues = _cues(result.sequences_ids[0], tokenizer, seconds)
        text = " ".join(cue.text for cue in cues)
        # Counted in characters: a script of three bytes each compresses well by itself.
        loops = len(text) > _MAX_COMPRESSION * len(zlib.compress(text.encode()))
        loops |= bool(_STUTTER.search(text)) or any(
            a.text == b.text and len(a.text) > 20 for a, b in pairwise(cues)
        )
        return _Reading(cues, result.scores[0], loops)


def _languages(heard: Sequence[_Heard]) -> list[str]:
    """A short or unclear span is taken to be in the language of the rest."""
    votes: dict[str, float] = defaultdict(float)
    for span in heard:
        for language, probability in span.languages:
            votes[language] += probability * len(span.samples)
    return [
        language if probability >= _SURE_OF_LANGUAGE else max(votes, key=votes.__getitem__)
        for language, probability in (span.languages[0] for span in heard)
    ]


def _cues(tokens: Sequence[int], tokenizer: Any, seconds: float) -> list[Cue]:
    """Text stands between two time tokens; the last may be missing."""
    cues, start, words = [], 0.0, []
    for token in [*tokens, None]:
        if token is not None and token < tokenizer.timestamp_begin:
            words.append(token)
            continue
        time = seconds
        if token is not None:
            time = min((token - tokenizer.timestamp_begin) * _SECONDS_PER_TIME_TOKEN, seconds)
        text = " ".join(tokenizer.decode(words).split())
        if start < seconds and any(map(str.isalnum, text)) and not _HUM.fullmatch(text):
            cues.append(Cue(text, start, max(time, start)))
        start, words = time, []
    return cues
