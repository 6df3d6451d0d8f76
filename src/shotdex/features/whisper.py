"""Transcribe spans of speech with Whisper.

Whisper was trained on 30 seconds padded with silence, and its encoder's cost grows faster than
that length. So a span gets only a few seconds of padding, and is heard again with all of it if
the result is unsure or repeats itself.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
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
            heard = list(pool.map(self._encode, spans))
            return list(pool.map(self._best_reading, spans, heard, self._languages(spans, heard)))

    def _encode(self, samples: np.ndarray, padding: int = _PADDING_SECONDS) -> Any:
        seconds = min(max(len(samples) // RATE + 1 + padding, _SHORTEST_SECONDS), _FULL_SECONDS)
        padded = np.pad(at_full_level(samples), (0, seconds * RATE - len(samples)))
        return self._whisper.encode(self._whisper.feature_extractor(padded, padding=0))

    def _languages(self, spans: Sequence[np.ndarray], heard: Sequence[Any]) -> list[str]:
        """A short or unclear span is taken to be in the language of the rest."""
        if self._language:
            return [self._language] * len(spans)
        guesses = [self._whisper.model.detect_language(encoded)[0] for encoded in heard]
        votes: dict[str, float] = Counter()  # type: ignore[assignment]
        for span, guess in zip(spans, guesses, strict=True):
            for token, probability in guess:
                votes[token] += probability * len(span)
        return [
            (token if probability >= _SURE_OF_LANGUAGE else max(votes, key=votes.__getitem__))[2:-2]
            for (token, probability), *_ in guesses
        ]

    def _best_reading(self, samples: np.ndarray, encoded: Any, language: str) -> list[Cue]:
        seconds = len(samples) / RATE
        readings = [self._decode(encoded, language, seconds)]
        if readings[0].loops or readings[0].log_probability < _SURE:
            encoded = self._encode(samples, _FULL_SECONDS)
            readings.append(self._decode(encoded, language, seconds))
            if readings[-1].loops:
                readings.append(self._decode(encoded, language, seconds, no_repeat_ngram_size=4))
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
        text = " ".join(cue.text for cue in cues).encode()
        loops = len(text) > _MAX_COMPRESSION * len(zlib.compress(text))
        loops |= len(cues) > 1 and len({cue.text for cue in cues}) < len(cues)
        return _Reading(cues, result.scores[0], loops and not (options and len(text) < 80))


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
        if start < seconds and any(map(str.isalnum, text)):
            cues.append(Cue(text, start, max(time, start)))
        start, words = time, []
    return cues
