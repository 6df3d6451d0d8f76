"""Lucene's classic TF-IDF similarity, and pseudo-relevance feedback with it."""

from collections.abc import Sequence

import numpy as np

from shotdex.indexes.terms import Field


def classic_scores(field: Field, terms: Sequence[str]) -> np.ndarray:
    """(documents,) scores of an OR query: coord x queryNorm x sum of sqrt(tf / length) x idf^2."""
    sums, matched, squared_norm = np.zeros(len(field.index)), np.zeros(len(field.index)), 0.0
    for term in terms:
        documents, counts = field.postings(term)
        weight = _idf(len(documents), len(sums)) ** 2
        sums[documents] += np.sqrt(counts / field.lengths[documents]) * weight
        matched[documents] += 1
        squared_norm += float(weight)
    return sums * matched / len(terms) / np.sqrt(squared_norm) if terms else sums


def feedback_terms(field: Field, terms: Sequence[str], documents: int, count: int) -> list[str]:
    """The `count` new terms with the largest summed tf x idf in the query's best `documents`."""
    scores = classic_scores(field, terms)
    best = np.argsort(-scores, kind="stable")[:documents]
    counts = field.matrix[best[scores[best] > 0]].sum(axis=0)
    held = np.flatnonzero(counts)
    merits = counts[held] * _idf(field.document_frequencies[held], len(scores))
    ranked = held[np.argsort(-merits, kind="stable")[: count + len(terms)]]
    return [term for term in map(field.index.term, ranked) if term not in terms][:count]


def _idf(holding: int | np.ndarray, documents: int) -> np.ndarray:
    return 1 + np.log(documents / (holding + 1))
