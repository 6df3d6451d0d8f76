"""Find where someone speaks, with the Silero voice detector."""

import numpy as np

# The first sample, and the one after the last.
Span = tuple[int, int]

RATE = 16000
SILENT = 1e-3

_LONGEST_SECONDS = 20.0
# Whisper hears a sentence better whole, but invents words for long pauses.
_LONGEST_PAUSE_SECONDS = 2.0


def voiced_phrases(samples: np.ndarray) -> list[Span]:
    """Where mono samples at `RATE` hold speech, from one short pause to the next."""
    if not len(samples) or np.abs(samples).max() < SILENT:
        return []
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        min_speech_duration_ms=200,
        max_speech_duration_s=_LONGEST_SECONDS,
        min_silence_duration_ms=300,
        speech_pad_ms=300,
    )
    found = get_speech_timestamps(at_full_level(samples), options)
    return [(phrase["start"], phrase["end"]) for phrase in found]


def joined_spans(phrases: list[Span]) -> list[Span]:
    """What Whisper is to hear at once: none is longer than 20 seconds."""
    spans: list[Span] = []
    for start, end in phrases:
        if (
            spans
            and start - spans[-1][1] < _LONGEST_PAUSE_SECONDS * RATE
            and end - spans[-1][0] < _LONGEST_SECONDS * RATE
        ):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def at_full_level(samples: np.ndarray) -> np.ndarray:
    """A quiet recording, raised by up to 30 dB."""
    return samples * np.float32(np.clip(0.5 / max(np.abs(samples).max(), 1e-9), 1, 30))
