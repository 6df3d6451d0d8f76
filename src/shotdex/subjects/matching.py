"""Match subjects to documents by their words: BM25 with field weights, and expansion."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from shotdex.indexes.terms import B, idf
from shotdex.inputs.names import Name
from shotdex.subjects.corpus import Corpus

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Far above search's 1.2: a talk about a subject keeps naming it.
_K1 = 6.0
_LEAST_SIMILARITY = 0.35
# A word this like a subject is as good as its name, as its translation would be.
_FULL_AFFINITY = 0.5
_DESCRIPTION_AFFINITY = 0.3


class Matcher:
    """`saturated` is (documents, vocabulary): BM25's term frequencies, scaled to lie below 1."""

    def __init__(self, corpus: Corpus, field_weights: Mapping[str, float]) -> None:
        self._index, self._words = corpus.terms, corpus.words
        field = corpus.terms.field(field_weights)
        self.saturated = counts = field.matrix.copy()
        norms = _K1 * (1 - B + B * field.lengths / max(field.lengths.mean(), 1e-9))
        counts.data /= counts.data + np.repeat(norms.astype(np.float32), np.diff(counts.indptr))
        self._holding = field.document_frequencies
        self._rarity = np.array([idf(n, len(norms)) for n in self._holding.tolist()])

    def name_scores(self, subjects: Sequence[Name]) -> np.ndarray:
        """(documents, subjects) BM25 scores of the names, as a share of the highest possible."""
        queries = []
        for subject in subjects:
            terms = dict.fromkeys(self._index.analyser.terms(subject.name))
            numbers = [self._index.number(term) for term in terms]
            whole = sum(idf(0, len(self._index)) if n is None else self._rarity[n] for n in numbers)
            queries.append({n: self._rarity[n] / whole for n in numbers if n is not None})
        return self.scores(queries)

    def expanded(
        self, subjects: Sequence[Name], similarity: np.ndarray | None
    ) -> list[dict[int, float]]:
        """For each subject, weights of at most unit length by term number.

        `similarity` is (subjects, the corpus's words), from `word_similarity`.
        """
        queries = []
        for row, subject in enumerate(subjects):
            named = len(self._index.analyser.terms(subject.name))
            texts = [(subject.description, _DESCRIPTION_AFFINITY), (subject.name, 1 / (named or 1))]
            if similarity is not None:
                above = (similarity[row] - _LEAST_SIMILARITY) / (1 - _LEAST_SIMILARITY)
                texts += [(self._words[n], float(above[n]) ** 2) for n in np.flatnonzero(above > 0)]
            affinities: dict[int, float] = {}
            for text, affinity in texts:
                for number in map(self._index.number, self._index.analyser.terms(text)):
                    if number is not None:
                        affinities[number] = max(affinity, affinities.get(number, 0))
            weights = np.fromiter(affinities.values(), float) * self._rarity[list(affinities)]
            # Or the faint relatives of a subject that the collection lacks would stand in for it.
            strength = min(1, max(affinities.values(), default=0) / _FULL_AFFINITY)
            weights *= strength / max(float(np.linalg.norm(weights)), 1e-9)
            queries.append(dict(zip(affinities, weights.tolist(), strict=True)))
        return queries

    def scores(self, queries: Sequence[Mapping[int, float]]) -> np.ndarray:
        """(documents, queries)."""
        from scipy.sparse import lil_array

        weights = lil_array((len(queries), self.saturated.shape[1]), dtype=np.float32)
        for row, query in enumerate(queries):
            weights[[row] * len(query), list(query)] = list(query.values())
        return (self.saturated @ weights.T.tocsr()).toarray()

    def features(self, most_documents: float = np.inf, most_terms: int = 30_000) -> "csr_array":
        """(documents, terms) weighted rows of unit length, without terms that only one holds."""
        from scipy.sparse import diags_array

        shared = np.flatnonzero((self._holding > 1) & (self._holding <= most_documents))
        kept = np.sort(shared[np.argsort(-self._holding[shared], kind="stable")[:most_terms]])
        rows = self.saturated[:, kept]
        rows.data *= self._rarity[kept].astype(np.float32)[rows.indices]
        return diags_array(1 / np.sqrt((rows * rows).sum(axis=1) + 1e-9)) @ rows
