"""Turn text of any language into index terms.

Case, accents and stop words are dropped and words stemmed. A word's script picks its stemmer; only
for the Latin script must the language be named. Scripts without spaces give pairs of characters.
"""

import itertools
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
import Stemmer

from shotdex.errors import UserError

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_WORD = regex.compile(rf"([{_UNSPACED}]+)|{_LETTER}+(?:['\u2019]{_LETTER}+)*", regex.V1)
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}]\p{M}*)\p{Mn}")
# The article of l'eau and the ending of Anna's.
_CLITIC = regex.compile(r"^(?:[cdjlmnst]|qu|[dn]ell|all|un)'|'s$")
_LANGUAGE_OF_SCRIPT = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}
_LONGEST_TERM = 24
_REMEMBERED_CHUNKS = 1_000_000


class Word(NamedTuple):
    """`text[start:end]`, as `folded` for comparing; `term` is empty for a dropped stop word."""

    start: int
    end: int
    folded: str
    term: str


class Analyser:
    """`language` is a Snowball stemmer's name, such as "english" or "dutch"."""

    def __init__(self, language: str = "english", keep_stop_words: bool = False) -> None:
        if language not in Stemmer.algorithms():
            known = ", ".join(Stemmer.algorithms())
            raise UserError(f"there is no stemmer for {language!r}; choose from {known}")
        self.language, self.keep_stop_words = language, keep_stop_words
        self.stop_words = _stop_words().get(language, frozenset())
        self._term = lru_cache(_REMEMBERED_CHUNKS)(self._stem)
        self._terms_of_chunk = _TermsOfChunk(self)

    def terms(self, text: str) -> list[str]:
        """In the order of the text, with repeats."""
        chunks = map(self._terms_of_chunk.__getitem__, text.split())
        return list(itertools.chain.from_iterable(chunks))

    def words(self, text: str, first: int = 0, last: int | None = None) -> Iterator[Word]:
        """Like `terms`, but slower: with stop words, and each word's place in the text."""
        for match in _WORD.finditer(text, first, last):
            if match[1]:
                # Each character too, since a word may be a single one.
                for start in range(*match.span()):
                    for end in range(start + 1, min(start + 2, match.end()) + 1):
                        folded = fold(text[start:end])
                        yield Word(start, end, folded, folded)
            else:
                folded = fold(match[0])
                yield Word(*match.span(), folded, self._term(folded))

    def _stem(self, folded: str) -> str:
        word = _CLITIC.sub("", folded) or folded
        if folded in self.stop_words or word in self.stop_words:
            return folded if self.keep_stop_words else ""
        script = unicodedata.name(word[:1] or " ", "").partition(" ")[0]
        stemmer = _stemmer(_LANGUAGE_OF_SCRIPT.get(script, self.language), threading.get_ident())
        return stemmer.stemWord(word)[:_LONGEST_TERM]


class _TermsOfChunk(dict[str, tuple[str, ...]]):
    """Text repeats its words, so what lies between two spaces is analysed once."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        words = self._analyser.words(unicodedata.normalize("NFC", chunk))
        terms = tuple(word.term for word in words if word.term)
        if len(chunk) <= _LONGEST_TERM and len(self) < _REMEMBERED_CHUNKS:
            self[chunk] = terms
        return terms


def fold(text: str) -> str:
    """Without case, accents or typographic variants."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).replace("\u2019", "'")


def is_unspaced(term: str) -> bool:
    """Whether a term is one or two characters of a script that has no spaces."""
    return not term.isascii() and bool((match := _WORD.match(term)) and match[1])


def main_language(texts: Iterable[str]) -> str:
    """The Latin-script language whose stop words are commonest in the texts; English by default."""
    counts = Counter(word for text in texts for word in fold(text[:1000]).split())
    found = {name: sum(counts[word] for word in words) for name, words in _stop_words().items()}
    return max(found, key=found.__getitem__)


@cache
def _stop_words() -> dict[str, frozenset[str]]:
    lines = Path(__file__).with_name("stop_words.txt").read_text(encoding="utf-8").splitlines()
    return {name: frozenset(words) for name, *words in (fold(line).split() for line in lines)}


@cache
def _stemmer(language: str, thread: int) -> Stemmer.Stemmer:
    """A stemmer has state, so threads may not share one."""
    return Stemmer.Stemmer(language, 0)
