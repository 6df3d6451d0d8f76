"""Whole documents in the term index that search uses."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from shotdex.indexes.analysis import Analyser, main_language
from shotdex.indexes.terms import TermIndex
from shotdex.inputs.documents import TEXT_FIELDS, Document
from shotdex.storage import write_json

FIELDS = (*TEXT_FIELDS, "shown")

_SAMPLED_DOCUMENTS = 1000
_WORDS_KEPT = 4000


@dataclass(frozen=True)
class Corpus:
    """`words` spell out the terms that most documents hold, for a model to read."""

    ids: list[str]
    terms: TermIndex
    words: list[str]

    @classmethod
    def build(cls, documents: Sequence[Document], language: str | None = None) -> "Corpus":
        """`language` names a stemmer; by default it is told from the documents."""
        step = len(documents) // _SAMPLED_DOCUMENTS + 1
        sample = [" ".join(getattr(d, field) for field in FIELDS) for d in documents[::step]]
        analyser = Analyser(language or main_language(sample))
        terms = TermIndex.build((document._asdict() for document in documents), FIELDS, analyser)
        return cls([document.id for document in documents], terms, _common_words(sample, analyser))

    def save(self, folder: Path) -> None:
        self.terms.save(folder / "terms")
        write_json(folder / "corpus.json", {"ids": self.ids, "words": self.words}, compact=True)

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        stored = json.loads((folder / "corpus.json").read_text())
        return cls(stored["ids"], TermIndex.load(folder / "terms"), stored["words"])


def _common_words(texts: list[str], analyser: Analyser) -> list[str]:
    """The commonest spelling of each term, ordered by how many texts hold it."""
    chunks = Counter(chunk for text in texts for chunk in dict.fromkeys(text.lower().split()))
    counts, spellings = Counter[str](), dict[str, str]()
    for chunk, count in chunks.most_common(10 * _WORDS_KEPT):
        for word in analyser.words(chunk):
            if len(word.term) > 1 and not word.term[0].isdigit():
                counts[word.term] += count
                spellings.setdefault(word.term, chunk[word.start : word.end])
    return [spellings[term] for term, _ in counts.most_common(_WORDS_KEPT)]
