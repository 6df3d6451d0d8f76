"""A collection's words by their similarity to a name in any language: thesaurus and dictionary."""

from collections.abc import Sequence

import numpy as np

from shotdex.indexes.arrays import unit
from shotdex.subjects.corpus import Corpus
from shotdex.subjects.vectors import Embedder

# Lone words are all alike to a sentence model; less the mean of these, unrelated ones are near 0.
_PLAIN_WORDS = """table quickly seven green walk river before heavy open letter window small bring
morning perhaps stone follow early corner round keep answer coat north empty choose side warm"""


def word_similarity(corpus: Corpus, names: Sequence[str], embed: Embedder) -> np.ndarray:
    """(names, corpus.words) cosines."""
    centre = embed(_PLAIN_WORDS.split()).mean(axis=0)
    vectors = unit(embed([*(name.lower() for name in names), *corpus.words]) - centre)
    return vectors[: len(names)] @ vectors[len(names) :].T


def nearest_words(
    corpus: Corpus, names: Sequence[str], embed: Embedder, count: int, least: float
) -> dict[str, list[str]]:
    """For each name, up to `count` words with a cosine of at least `least`; nearest first."""
    return {
        name: [corpus.words[n] for n in np.argsort(-row, kind="stable")[:count] if row[n] >= least]
        for name, row in zip(names, word_similarity(corpus, names, embed), strict=True)
    }
