"""Choose concepts for the words of a query, by the cosine of their word vectors."""

import difflib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from shotdex.errors import UserError
from shotdex.published.cmu.wording import sought
from shotdex.published.waseda.words import Word, name_words, query_words

# In a query, jump=ski+pole gives "jump" those concepts, and jump= gives it none.
_OVERRULED = re.compile(r"([^\W_]+)=(\S*)")


class Choice(NamedTuple):
    """`concepts` gives the cosine of each chosen one by its number; None if the user named it."""

    word: str
    concepts: dict[int, float | None]


class Query(NamedTuple):
    """`overruled` gives words the names of their concepts, separated by commas or plus signs."""

    words: list[Word]
    overruled: dict[str, str]


def parse_query(text: str, overruled: Mapping[str, str]) -> Query:
    named = [*overruled.items(), *_OVERRULED.findall(text)]
    by_form = {
        form: concepts for word, concepts in named for form in (word.lower(), *name_words(word))
    }
    return Query(query_words(sought(_OVERRULED.sub(r"\1", text))), by_form)


def vocabulary(names: Sequence[str]) -> list[str]:
    """The words of these concepts' first names."""
    return sorted({word for name in names for alias in _aliases(name)[:1] for word in alias})


class Selector:
    """`vectors` are gensim's KeyedVectors, and a concept's `names` are separated by commas.

    Only the first name is compared by cosine: a shark is also a "man-eater", but no man.
    """

    def __init__(self, names: Sequence[str], vectors: Any, threshold: float) -> None:
        self._names, self._vectors, self._threshold = names, vectors, threshold
        self._called: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for number, name in enumerate(names):
            for alias in _aliases(name):
                self._called[alias].append(number)
        firsts = dict.fromkeys(alias for name in names for alias in _aliases(name)[:1])
        self._known = [alias for alias in firsts if all(word in vectors for word in alias)]
        directions = [self._direction(alias) for alias in self._known]
        self._directions = np.array(directions).reshape(-1, vectors.vector_size)

    def choose(self, query: Query, phrases: bool) -> list[Choice]:
        """A choice for each word, which may be empty.

        With `phrases`, a transitive verb chooses together with its object.
        """
        choices = {}
        for written, lemma, its_object in query.words:
            named = query.overruled.get(written, query.overruled.get(lemma))
            if named is not None:
                choices[lemma] = self._named(named)
            elif phrases and its_object:
                choices[f"{lemma} {its_object}"] = self._for_phrase(lemma, its_object)
            else:
                choices[lemma] = self._concepts(self._near((lemma,)))
        return [Choice(word, concepts) for word, concepts in choices.items()]

    def _for_phrase(self, verb: str, its_object: str) -> dict[int, float | None]:
        """Concepts whose every word fits the verb or its object, and one of them the verb.

        So "riding a bicycle" no longer chooses horse riding.
        """

        def fits(alias: tuple[str, ...]) -> bool:
            of_verb = [self._alike(word, verb) for word in alias]
            of_object = [self._alike(word, its_object) for word in alias]
            return any(of_verb) and all(map(max, of_verb, of_object))

        near = self._near((verb,)) | self._near((verb, its_object))
        return self._concepts({alias: cosine for alias, cosine in near.items() if fits(alias)})

    def _alike(self, word: str, other: str) -> bool:
        known = word in self._vectors and other in self._vectors
        return word == other or (known and self._vectors.similarity(word, other) > self._threshold)

    def _near(self, words: tuple[str, ...]) -> dict[tuple[str, ...], float]:
        near = {}
        if all(word in self._vectors for word in words):
            cosines = self._directions @ self._direction(words)
            near = {
                self._known[n]: float(cosines[n]) for n in np.flatnonzero(cosines > self._threshold)
            }
        return near | ({words: 1.0} if words in self._called else {})

    def _concepts(self, near: Mapping[tuple[str, ...], float]) -> dict[int, float | None]:
        """The nearest first, each by its nearest name."""
        concepts: dict[int, float | None] = {}
        for alias in sorted(near, key=lambda alias: -near[alias]):
            for number in self._called[alias]:
                concepts.setdefault(number, near[alias])
        return concepts

    def _named(self, written: str) -> dict[int, float | None]:
        concepts: dict[int, float | None] = {}
        for name in filter(str.strip, re.split(r"[,+]", written)):
            if (alias := name_words(name)) not in self._called:
                every = [own.strip().lower() for names in self._names for own in names.split(",")]
                close = ", ".join(difflib.get_close_matches(name.strip().lower(), set(every)))
                hint = f"; the closest are {close}" if close else ""
                raise UserError(f"there is no concept {name.strip()!r}{hint}")
            concepts |= dict.fromkeys(self._called[alias])
        return concepts

    def _direction(self, words: Sequence[str]) -> np.ndarray:
        return self._vectors.get_mean_vector(words, pre_normalize=True, post_normalize=True)


def _aliases(names: str) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(filter(None, map(name_words, names.split(",")))))
