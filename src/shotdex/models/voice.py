"""Find where someone speaks, with the Silero voice detector."""

import numpy as np

RATE = 16000

_SILENT = 1e-3
_LONGEST_SECONDS = 20.0
# Whisper hears a sentence better whole, but invents words for long pauses.
_LONGEST_PAUSE_SECONDS = 2.0


def voiced_spans(samples: np.ndarray) -> list[tuple[int, int]]:
    """Spans of mono samples at `RATE` that hold speech, none longer than 20 seconds."""
    if not len(samples) or np.abs(samples).max() < _SILENT:
        return []
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        min_speech_duration_ms=200,
        max_speech_duration_s=_LONGEST_SECONDS,
        min_silence_duration_ms=300,
        speech_pad_ms=300,
    )
    spans: list[tuple[int, int]] = []
    for found in get_speech_timestamps(at_full_level(samples), options):
        start, end = found["start"], found["end"]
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
