"""Find the moments whose text answers a query, by its words or by its meaning."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from shotdex.indexes.analysis import Word, is_unspaced
from shotdex.indexes.terms import idf
from shotdex.search.score_fusion import Similarity
from shotdex.text.index import TextIndex
from shotdex.text.windows import Span, Stretch, without_overlaps

# Windows are short and of one size, so holding a word matters more than how often.
_K1, _B = 0.4, 0.3
# A few windows say little about which words are rare; this many empty ones even them out.
_PRIOR_WINDOWS = 200
# This many words of a phrase always share a window.
_LEADING_WORDS = 4
_CONTEXT = 60


class Moment(NamedTuple):
    """It has no times if it is about the whole video. `words` are those of `text` that matched."""

    video: str
    source: str
    start: float | None
    end: float | None
    similarity: Similarity
    words: str
    text: str


class TextQuery:
    """It searches the text of the `videos`; by default, of all."""

    def __init__(self, index: TextIndex, text: str, videos: Collection[str] | None = None) -> None:
        self._index, self._text, field = index, text, index.field
        self._analyser = index.analyser
        words = list(self._analyser.words(text))
        self._sequence = [word.term for word in words]
        telling = [word for word in words if word.folded not in self._analyser.stop_words] or words
        self._weights = {
            word.term: idf(len(field.postings(word.term)[0]), len(field.index) + _PRIOR_WINDOWS)
            for word in telling
        }
        self._allowed = None if videos is None else index.windows_of(videos)

    def best(self, count: int) -> list[Moment]:
        """The likeliest `count` by words and as many by meaning, strongest first."""
        by_words = self._bm25()
        worded = _among(np.flatnonzero(by_words), self._allowed)
        chosen, cosines = _highest(worded, by_words[worded], 2 * count), {}
        if len(self._index.embedded) and self._sequence:
            sentence = self._index.encoder.query(self._text)
            near, found = self._index.cosines(sentence, 2 * count, self._allowed, chosen)
            chosen = np.union1d(chosen, _highest(near, found, 2 * count))
            known = np.isin(near, chosen)
            cosines = dict(zip(near[known].tolist(), found[known].tolist(), strict=True))
        numbers = sorted(chosen.tolist())
        return _apart(
            self._moment(*window, cosines.get(number))
            for number, window in zip(numbers, self._index.read(numbers), strict=True)
        )

    def exactly(self, phrase: str) -> Iterator[Moment]:
        """Each place where the phrase stands word for word, those most like the query first."""
        sought = list(self._analyser.words(phrase))
        numbers = _holding(self._index, sought, self._allowed)
        numbers = numbers[np.argsort(-self._bm25()[numbers], kind="stable")]
        for stretch, begins, ends in _occurrences(self._index, sought, numbers, "folded"):
            first, last = _around(stretch.text, begins, ends)
            (start, end), text = stretch.times(begins, ends), stretch.text
            similarity = self._moment(stretch, first, last, None).similarity
            quoted = text[begins:ends], text[first:last].strip()
            yield Moment(stretch.video, stretch.source, start, end, similarity, *quoted)

    def _bm25(self) -> np.ndarray:
        return self._index.field.bm25(dict.fromkeys(self._weights, 1.0), _K1, _B)

    def _moment(self, stretch: Stretch, first: int, last: int, cosine: float | None) -> Moment:
        words = list(self._analyser.words(stretch.text, first, last))
        matched = _closest_together([word for word in words if word.term in self._weights])
        terms = {word.term for word in matched}
        run = _longest_run(self._sequence, words) if matched else []
        similarity = Similarity(
            source=stretch.source,
            coverage=sum(w for t, w in self._weights.items() if t in terms)
            / (sum(self._weights.values()) or 1),
            matched=_in_words(terms),
            run=_in_words([word.term for word in run]),
            run_share=len(run) / max(len(self._sequence), 1),
            cosine=cosine,
        )
        if len(run) == len(self._sequence):
            matched = run
        span = (first, last)
        if matched and similarity.by_words() >= similarity.by_embedding() - 1:
            span = (matched[0].start, matched[-1].end)
            first, last = _around(stretch.text, *span)
        shown, text = _joined(stretch.text, matched), stretch.text[first:last].strip()
        return Moment(stretch.video, stretch.source, *stretch.times(*span), similarity, shown, text)


def places_of(index: TextIndex, phrase: str, videos: Collection[str]) -> dict[str, list[Span]]:
    """When these videos say the phrase, in any form of its words."""
    sought, places = list(index.analyser.words(phrase)), defaultdict(list)
    numbers = _holding(index, sought, index.windows_of(videos))
    for stretch, begins, ends in _occurrences(index, sought, numbers, "term"):
        places[stretch.video].append(stretch.times(begins, ends))
    return places


def _holding(index: TextIndex, sought: list[Word], allowed: np.ndarray | None) -> np.ndarray:
    """The windows in which a phrase may begin."""
    holding = [index.field.postings(word.term)[0] for word in sought[:_LEADING_WORDS]]
    return _among(reduce(np.intersect1d, holding or [np.empty(0, int)]), allowed)


def _among(numbers: np.ndarray, allowed: np.ndarray | None) -> np.ndarray:
    return numbers if allowed is None else numbers[allowed[numbers]]


def _occurrences(
    index: TextIndex, sought: list[Word], numbers: Iterable[int], form: str
) -> Iterator[tuple[Stretch, int, int]]:
    """Each one's stretch and span. `form` is a field of `Word`."""
    wanted, seen = [getattr(word, form) for word in sought], set()
    for stretch, first, last in index.read(numbers):
        words = list(index.analyser.words(stretch.text, first, last + 2 * sought[-1].end))
        forms = [getattr(word, form) for word in words]
        for n in range(len(words) - len(wanted) + 1):
            place = (id(stretch), words[n].start)
            if forms[n : n + len(wanted)] == wanted and place not in seen:
                seen.add(place)
                yield stretch, words[n].start, words[n + len(wanted) - 1].end


def _highest(numbers: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    return numbers[np.argpartition(-scores, count)[:count]] if len(numbers) > count else numbers


def _closest_together(words: list[Word]) -> list[Word]:
    """The shortest stretch of these words that still has each of their terms."""
    wanted, latest, best = len({word.term for word in words}), {}, (0, len(words))
    for number, word in enumerate(words):
        latest[word.term] = number
        first = min(latest.values())
        if len(latest) == wanted and (
            word.end - words[first].start < words[best[1] - 1].end - words[best[0]].start
        ):
            best = (first, number + 1)
    return words[best[0] : best[1]]


def _longest_run(sequence: Sequence[str], words: list[Word]) -> list[Word]:
    """The most words that follow each other as they do in the query."""
    places: dict[str, list[int]] = {}
    for place, term in enumerate(sequence):
        places.setdefault(term, []).append(place)
    ending: dict[int, int] = {}
    longest, end = 0, 0
    for number, word in enumerate(words, 1):
        ending = {place: ending.get(place - 1, 0) + 1 for place in places.get(word.term, ())}
        if (length := max(ending.values(), default=0)) > longest:
            longest, end = length, number
    return words[end - longest : end]


def _in_words(terms: Iterable[str]) -> float:
    """A word of two Chinese characters gives about four terms."""
    return sum(0.3 if is_unspaced(term) else 1.0 for term in terms)


def _around(text: str, first: int, last: int) -> tuple[int, int]:
    """A span with some words on either side."""
    before, after = max(first - _CONTEXT, 0), last + _CONTEXT
    if before:
        before = max(text.find(" ", before, first), before)
    if after < len(text) and (space := text.rfind(" ", last, after)) >= 0:
        after = space
    return before, after


def _joined(text: str, words: list[Word]) -> str:
    spans: list[tuple[int, int]] = []
    for word in words:
        touches = spans and word.start <= spans[-1][1]
        spans.append((spans.pop()[0] if touches else word.start, word.end))
    return " ".join(text[start:end] for start, end in spans)


def _apart(moments: Iterable[Moment]) -> list[Moment]:
    """Strongest first, without those that overlap a stronger one. A video has one untimed."""
    ranked = sorted(moments, key=lambda moment: -moment.similarity.score())
    return list(without_overlaps(ranked, lambda moment: (moment.video, (moment.start, moment.end))))
