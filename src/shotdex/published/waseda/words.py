"""The words of an English query or concept name, as lemmas."""

import re
from functools import cache
from typing import NamedTuple

from shotdex.indexes.analysis import Analyser
from shotdex.indexes.folding import fold

_ANALYSER = Analyser("english")
# What may stand between a verb and its object, as in "rides his bicycle".
_DETERMINERS = {"a", "an", "the", "some", "his", "her", "its", "their", "my", "your", "our"}


class Word(NamedTuple):
    """`object` is the lemma of a transitive verb's object."""

    written: str
    lemma: str
    object: str | None = None


def query_words(text: str) -> list[Word]:
    """Without stop words."""
    tokens = list(_ANALYSER.words(text))
    written = [token.folded.removesuffix("'s") for token in tokens]
    before = ["", *written]
    parsed = [
        _parse(word, before[n] in _DETERMINERS) if token.term else None
        for n, (word, token) in enumerate(zip(written, tokens, strict=True))
    ]
    words = []
    for n, entry in enumerate(parsed):
        if entry:
            determiners = len(_DETERMINERS.intersection(written[n + 1 : n + 2]))
            takes_object = entry.is_verb or (entry.may_be_verb and determiners)
            its_object = _head(parsed[n + 1 + determiners :]) if takes_object else None
            words.append(Word(written[n], entry.lemma, its_object))
    return words


def name_words(name: str) -> tuple[str, ...]:
    """A concept's name, such as Long_Jump, as lemmas. Stop words count if it has no others."""
    lemmas = tuple(word.lemma for word in query_words(name))
    return lemmas or tuple(re.findall(r"[^\W_]+", fold(name)))


class _Parsed(NamedTuple):
    lemma: str
    is_verb: bool
    may_be_verb: bool
    may_be_noun: bool


@cache
def _parse(word: str, after_determiner: bool) -> _Parsed:
    from lemminflect import getAllLemmas

    lemmas = {"NOUN": ("person",)} if word == "people" else getAllLemmas(word)
    noun, verb = lemmas.get("NOUN"), lemmas.get("VERB")
    # "Building" is a noun after "a", and "cooking" a verb.
    inflected = verb and word not in verb and not word.endswith("s") and not after_determiner
    is_verb = bool(verb and (inflected or lemmas.keys() == {"VERB"}))
    chosen = verb if is_verb else noun or next(iter(lemmas.values()), None)
    lemma = chosen[0] if chosen and word not in chosen else word
    return _Parsed(lemma, is_verb, bool(verb), not is_verb and (bool(noun) or not lemmas))


def _head(following: list[_Parsed | None]) -> str | None:
    """The last noun before the next stop word or verb: "guitar" in "old guitar on a stage"."""
    head = None
    for entry in following:
        if entry is None or entry.is_verb:
            break
        head = entry.lemma if entry.may_be_noun else head
    return head
