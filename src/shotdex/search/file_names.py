"""Search the names of the library's files.

They are read from the catalogue, so there is no index to follow a rename or to keep a removed name.
"""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise

import regex

from shotdex.indexes.analysis import Analyser, Word
from shotdex.indexes.folding import fold, spelled_out
from shotdex.library.catalogue import Catalogue
from shotdex.search.moments import Moment
from shotdex.search.wording import Wording, shown

FILE_NAME = "file-name"

# A name that more files share than this describes a shoot, not a picture. It then scores like the
# best of the unrelated pictures: below those that show the query, and above the rest.
_FEW_FILES, _SHARED_COVERAGE = 3, 0.75
_MOST_EXAMINED = 2000
_NOT_LETTERS = re.compile(r"[\W_]+")
# Between a word and a number, and within camelCase and BBCNews.
_WORD_EDGE = (
    r"(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})|(?<=\p{Ll}\p{M}*)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})"
)


class FileNames:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._analyser = catalogue, Analyser(keep_stop_words=True)
        self._read_at: object = None

    def moments(
        self, words: str, phrases: Sequence[str], videos: Collection[str] | None, count: int
    ) -> list[Moment]:
        """Up to `count` names that have every phrase, or else most of the words; best first."""
        query, quoted = self._wording(words), [self._wording(p, exact=True) for p in phrases]
        weights = dict.fromkeys((word.term for word in _telling(query)), 1.0)
        found = []
        for video, name in self._likeliest(quoted[0] if quoted else query, videos):
            own = self._words_of_name(name, words)
            rating, matched = query.rated(query.matches(name, own), weights, FILE_NAME, None)
            has_most = 2 * len(weights.keys() & {match.key for match in matched}) > len(weights)
            if all(_has(name, own, phrase) for phrase in quoted) if quoted else has_most:
                found.append(
                    Moment(video, FILE_NAME, None, None, rating, shown(name, matched), name)
                )
            if len(found) == count:
                break
        # Every card of a camera may have a C0001, and no picture shows that.
        is_serial = len(query.words) > 1 and any(word.folded.isdigit() for word in query.words)
        scores = [moment.similarity.score() for moment in found]
        for number, moment in enumerate(found):
            is_shared = sum(score >= scores[number] for score in scores) > _FEW_FILES
            if is_shared and not (is_serial and moment.similarity.run_share == 1):
                found[number] = _as_shared(moment)
        return sorted(found, key=lambda moment: -moment.similarity.score())

    def videos_named(self, phrase: str, videos: Collection[str]) -> set[str]:
        """Those of the videos whose name has the phrase, in any form of its words."""
        sought = self._wording(phrase)
        return {
            video
            for video, name in self._likeliest(sought, videos)
            if _has(name, self._words_of_name(name, phrase), sought)
        }

    def _wording(self, text: str, exact: bool = False) -> Wording:
        return Wording(self._analyser, text, exact, self._words(text), joins=lambda word: True)

    def _words_of_name(self, name: str, query: str) -> list[Word]:
        """The extension is a word only for a query that has it, with its dot."""
        stem, extension = os.path.splitext(name)  # noqa: PTH122
        return self._words(name if extension.lower() in query.lower() else stem)

    def _words(self, text: str) -> list[Word]:
        edges = [0, *(edge.start() for edge in regex.finditer(_WORD_EDGE, text)), len(text)]
        words = (word for span in pairwise(edges) for word in self._analyser.words(text, *span))
        return [_without_leading_zeros(word) for word in words]

    def _likeliest(
        self, query: Wording, videos: Collection[str] | None
    ) -> Iterator[tuple[str, str]]:
        """Videos with names that hold the letters of most of the words. Analysing all is slow."""
        self._read()
        probes, whole = set(map(_probes, _telling(query))), _letters(query.text)
        held = Counter(
            row
            for either in probes
            for row in {n for p in either for n, name in enumerate(self._letters) if p in name}
        )
        rows = [row for row, count in held.items() if 2 * count > len(probes)]
        rows.sort(
            key=lambda row: (
                whole not in self._letters[row],
                -held[row],
                len(self._letters[row]),
                row,
            )
        )
        listed = (self._names[row] for row in rows)
        return islice((n for n in listed if videos is None or n[0] in videos), _MOST_EXAMINED)

    def _read(self) -> None:
        if (now := self._catalogue.changes()) != self._read_at:
            self._names = self._catalogue.file_names()
            self._letters, self._read_at = [_letters(name) for _, name in self._names], now


def _telling(query: Wording) -> list[Word]:
    """The A of A001 is no stop word."""
    telling, starts = set(query.telling()), {w.start for w in query.words if w.folded.isdigit()}
    return [word for n, word in enumerate(query.words) if n in telling or word.end in starts]


def _letters(name: str) -> str:
    return _NOT_LETTERS.sub("", fold(name) if name.isascii() else fold(name) + spelled_out(name))


def _probes(word: Word) -> tuple[str, ...]:
    """A name with any form of this word holds one of these."""
    start = os.path.commonprefix([word.folded, word.term]) or word.folded  # noqa: RUF071
    return tuple(_NOT_LETTERS.sub("", form) for form in (start, word.term, *word.variants))


def _without_leading_zeros(word: Word) -> Word:
    number = word.folded.lstrip("0") or "0"
    return word._replace(folded=number, term=number) if word.folded.isdigit() else word


def _has(name: str, words: list[Word], phrase: Wording) -> bool:
    keys, length = [match.key for match in phrase.matches(name, words)], len(phrase.keys)
    return any(keys[first : first + length] == phrase.keys for first in range(len(keys)))


def _as_shared(moment: Moment) -> Moment:
    coverage = _SHARED_COVERAGE * moment.similarity.coverage
    weaker = moment.similarity._replace(coverage=coverage, matched=1.0, run=1.0)
    return moment._replace(similarity=weaker)
