"""Tell how alike two words sound, in any script."""

import re
from collections.abc import Iterable
from functools import lru_cache

from anyascii import anyascii
from jellyfish import levenshtein_distance, metaphone

_COARSER = str.maketrans("B0", "PT", "AEIOUHWY ")


def likeness(one: str, other: str) -> float:
    """From 0 to 1, of two folded spellings: half by their sound and half by their letters."""
    pairs = ((sound_of(one), sound_of(other)), (_romanised(one), _romanised(other)))
    return sum(1 - levenshtein_distance(a, b) / max(len(a), len(b), 1) for a, b in pairs) / 2


def _romanised(folded: str) -> str:
    is_plain = folded.isascii() and folded.isalnum()
    return folded if is_plain else re.sub(r"[^a-z0-9]", "", anyascii(folded).lower())


@lru_cache(100_000)
def sound_of(folded: str) -> str:
    return sounds_of([folded])[0]


def sounds_of(words: Iterable[str]) -> list[str]:
    """Metaphone's consonants, without those that depend on where a word begins, or on voicing."""
    lines = "".join(f"{metaphone(_romanised(word))}\n" for word in words)
    return re.sub(r"(.)(?=\1)", "", lines.translate(_COARSER)).splitlines()
