"""Tell dialogue from what else is kept as subtitles: a camera's readings, sounds and credits."""

from collections import Counter
from collections.abc import Sequence

import regex

from shotdex.inputs.transcripts import Cue

# Scripts without spaces count by the usual length of their words.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{1,5}"
    r"|\b[\p{L}\p{M}]{2,}+\b"
)
_SENTENCE = regex.compile(r"\p{L}\p{Sentence_Terminal}")
_NUMBER = regex.compile(r"\d++(?:\.\d++)?")
_MEASURE = regex.compile(r"\w ?[:=] ?[-+]?\d|\d ?(?:km/?h|mph|m/s|°)", regex.IGNORECASE)
_SOUND = regex.compile(
    r"\[[^\[\]]*+\]|\([^()]*+\)|（[^（）]*+）|【[^【】]*+】|\*[^*]*+\*|[♪♫][^♪♫]*+[♪♫]?|<[^<>]*+>"  # noqa: RUF001
    r"|\{[^{}]*+\}|^[A-Z ]{0,40}\b(?:MUSIC|APPLAUSE|LAUGHTER)\b[A-Z ]*+$"  # as in Britain
)
_CREDIT = regex.compile(
    r"://|www\.|\w\.(?:com|org|net)\b|©|\b(?:sub(?:title)?[sd]?|caption(?:s|ed|ing)|sync(?:ed)?"
    r"|translat(?:ed|ion)|transcri(?:bed|ption)|corrected|ripped|provided) by\b",
    regex.IGNORECASE,
)
_RECURS = 3
# So many words are enough for any video, and a short one needs fewer.
_ENOUGH_WORDS, _FEWEST_WORDS, _SECONDS_A_WORD = 20, 3, 15


def is_dialogue(cues: Sequence[Cue], duration: float) -> bool:
    """Whether subtitles for so many seconds can stand in for speech.

    A wrong no costs only a transcription, and a wrong yes loses all that is said.
    """
    texts, forms = [cue.text for cue in cues], [_form(cue) for cue in cues]
    counts = Counter(forms)
    filled_in = sum(
        _is_reading(text, form, counts[form])
        or (counts[form] >= _RECURS and bool(_NUMBER.search(text)))
        for text, form in zip(texts, forms, strict=True)
    )
    if 2 * filled_in > len(cues) or (len(counts) == 1 and len(cues) >= _RECURS):
        return False
    distinct = dict(zip(forms, texts, strict=True)).values()
    said = (_SOUND.sub(" ", text) for text in distinct if not _CREDIT.search(text))
    needed = min(max(duration / _SECONDS_A_WORD, _FEWEST_WORDS), _ENOUGH_WORDS)
    # Two words are a label, such as "Front camera", unless they make a sentence.
    return sum(len(_WORD.findall(t)) + 2 * bool(_SENTENCE.search(t)) for t in said) >= needed


def without_repeated_readings(cues: Sequence[Cue]) -> list[Cue]:
    """Of telemetry, the first reading of each form, which tells the date and place."""
    forms = [_form(cue) for cue in cues]
    counts, first = Counter(forms), dict[tuple[str, ...], Cue]()
    kept = [
        cue
        for cue, form in zip(cues, forms, strict=True)
        if not _is_reading(cue.text, form, counts[form]) or first.setdefault(form, cue) is cue
    ]
    return kept if 2 * (len(kept) - len(first)) < len(cues) else list(cues)


def _form(cue: Cue) -> tuple[str, ...]:
    """What stays the same from one of a camera's readings to the next."""
    return tuple(_WORD.findall(cue.text))


def _is_reading(text: str, form: tuple[str, ...], times_seen: int) -> bool:
    numbers = len(_NUMBER.findall(text))
    if times_seen < _RECURS:
        return numbers >= max(4, 0.7 * len(form))
    is_measure = numbers > 1 or (numbers == 1 and (not form or bool(_MEASURE.search(text))))
    return is_measure and 3 * numbers >= len(form)
