"""Transcribe spans of speech with Whisper.

Whisper was trained on 30 seconds padded with silence, and its encoder's cost grows faster than
that length. So a span gets only a few seconds of padding, and is heard again with all of it if
its language or the result is unsure, or the result repeats itself.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shotdex.errors import UserError
from shotdex.inputs.transcripts import Cue
from shotdex.machine import A_CORE
from shotdex.models.exports import WHISPER, exported
from shotdex.models.source import ModelSource
from shotdex.models.voice import RATE, at_full_level

_PADDING_SECONDS, _SHORTEST_SECONDS, _FULL_SECONDS = 4, 10, 30
_TOKENS_PER_SECOND = 14
_FRAMES_PER_SECOND = 100
_SKIPPED_SECONDS = 3.5
# Mean log probabilities of a token.
_SURE, _PLAUSIBLE = -0.7, -1.0
_SURE_OF_LANGUAGE = 0.8
# Speech does not compress as well as a loop does.
_MAX_COMPRESSION = 2.2
_LOOP = re.compile(r"(\D{2,12}?)\1{6}|(.{20,}?)\2")
_HUM = re.compile(r"\W*[a-z]*([a-z])\1{3,}[a-z]*\W*", re.IGNORECASE)


class _Heard(NamedTuple):
    """`languages` are codes with their probabilities, the likeliest first."""

    samples: np.ndarray
    encoded: Any
    fully_padded: bool
    languages: list[tuple[str, float]]


class _Word(NamedTuple):
    """`text` begins with its space, if it has one."""

    text: str
    start: float
    end: float


class _Reading(NamedTuple):
    heard: _Heard
    tokens: list[int]
    log_probability: float
    loops: bool

    @property
    def is_sparse(self) -> bool:
        """Under a token a second: most of what was said is missing."""
        return len(self.tokens) < len(self.heard.samples) / RATE

    @property
    def is_doubtful(self) -> bool:
        return self.loops or self.is_sparse or self.log_probability < _SURE


class Whisper:
    """Each span runs alone on one thread, so no result depends on `threads`."""

    def __init__(self, source: ModelSource, threads: int, language: str | None = None) -> None:
        from faster_whisper import WhisperModel

        folder = exported(source, WHISPER)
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
            heard = list(pool.map(_on_a_core(self._hear), spans))
            return list(pool.map(_on_a_core(self._whole_reading), heard, _languages(heard)))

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

    def _whole_reading(self, heard: _Heard, language: str) -> list[Cue]:
        """A span has no long pause, so a word that lasts for seconds hides skipped speech."""
        found, seconds = self._best_reading(heard, language), len(heard.samples) / RATE
        if not found:
            return []
        words: list[_Word] = []
        for word in [_Word("", 0.0, found[0].start), *found, _Word("", found[-1].end, seconds)]:
            again: list[_Word] = []
            if word.end - word.start > _SKIPPED_SECONDS:
                part = self._hear(heard.samples[round(word.start * RATE) : round(word.end * RATE)])
                again = self._best_reading(part, language)
            if len(again) > 2:
                words += [_Word(w.text, word.start + w.start, word.start + w.end) for w in again]
            elif word.text:
                words.append(word)
        return _cues(words)

    def _best_reading(self, heard: _Heard, language: str) -> list[_Word]:
        from faster_whisper.tokenizer import Tokenizer

        multilingual = self._whisper.model.is_multilingual
        tokenizer = Tokenizer(self._whisper.hf_tokenizer, multilingual, "transcribe", language)
        readings = [self._decode(heard, tokenizer)]
        if readings[0].is_doubtful:
            heard = heard if heard.fully_padded else self._hear(heard.samples, _FULL_SECONDS)
            readings.append(self._decode(heard, tokenizer, timed=True))
        if readings[-1].loops:
            readings.append(self._decode(heard, tokenizer, no_repeat_ngram_size=4))
        usable = [r for r in readings if not r.loops and r.log_probability >= _PLAUSIBLE]
        best = max(usable, key=lambda r: (not r.is_sparse, r.log_probability), default=None)
        if best is None or not best.tokens:
            return []
        # Words are timed by the model's attention.
        frames = len(heard.samples) * _FRAMES_PER_SECOND // RATE
        [words] = self._whisper.find_alignment(tokenizer, [best.tokens], best.heard.encoded, frames)
        return [_Word(word["word"], float(word["start"]), float(word["end"])) for word in words]

    def _decode(
        self, heard: _Heard, tokenizer: Any, timed: bool = False, **options: int
    ) -> _Reading:
        """Asked for times, Whisper gets more words wrong, but skips fewer sentences."""
        most = min(len(heard.samples) * _TOKENS_PER_SECOND // RATE + 12, 220)
        [result] = self._whisper.model.generate(
            heard.encoded,
            [tokenizer.sot_sequence + ([] if timed else [tokenizer.no_timestamps])],
            beam_size=1,
            max_length=2 * most,  # half of it is kept for a prompt
            return_scores=True,
            **options,
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        text = tokenizer.decode(tokens)
        # Counted in characters: a script of three bytes each compresses well by itself.
        compresses = len(text) > _MAX_COMPRESSION * len(zlib.compress(text.encode()))
        return _Reading(heard, tokens, result.scores[0], compresses or bool(_LOOP.search(text)))


def export_whisper(model_folder: Path, destination: Path) -> None:
    """To CTranslate2's 8-bit format, which runs without PyTorch."""
    from ctranslate2.converters import TransformersConverter

    files = ["tokenizer.json", "preprocessor_config.json"]
    converter = TransformersConverter(str(model_folder), copy_files=files)
    converter.convert(str(destination), quantization="int8")


def _on_a_core(function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: object) -> Any:
        with A_CORE:
            return function(*arguments)

    return run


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


def _cues(words: Sequence[_Word]) -> list[Cue]:
    """Timed words as cues, which end with a sentence, at a pause, or when they are long."""
    cues, first = [], 0
    for last, word in enumerate(words):
        text = " ".join("".join(w.text for w in words[first : last + 1]).split())
        following = words[last + 1] if last + 1 < len(words) else None
        ending = text[-1:]
        enough = 12 if ending in ".?!。" else 45 if ending in ",;:、\uff0c" else 84
        if following is None or (
            any(map(str.isalnum, following.text))
            and (len(text.encode()) >= enough or following.start - word.end > 1)
        ):
            if any(map(str.isalnum, text)) and not _HUM.fullmatch(text):
                cues.append(Cue(text, words[first].start, word.end))
            first = last + 1
    return cues
