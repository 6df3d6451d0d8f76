"""Word vectors for gensim: from a word2vec file, or from a sentence model given single words."""

import json
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shotdex.errors import UserError
from shotdex.models.sentences import SentenceEncoder
from shotdex.models.source import ModelSource
from shotdex.storage import write_json
from shotdex.store.cache import cached_arrays


def convert_word2vec(path: Path, folder: Path) -> None:
    """Store a text or binary file, which may be compressed, in a form that opens at once."""
    from gensim.models import KeyedVectors

    try:
        loaded = KeyedVectors.load_word2vec_format(
            str(path), binary=_is_binary(path), unicode_errors="replace"
        )
    except (ValueError, EOFError, OSError, zlib.error) as error:
        raise UserError(f"{path} is not a word2vec file: {error}") from None
    _store(folder, loaded.index_to_key, loaded.vectors)


def embed_words(words: Sequence[str], source: ModelSource, threads: int, folder: Path) -> None:
    """Store the words' vectors from a sentence model. They are computed once on each machine."""
    encoder = SentenceEncoder(source, threads)
    stored = cached_arrays(encoder.folder, list(words), lambda: {"rows": encoder.texts(words)})
    vectors = stored["rows"]
    # Lone words are all alike to such a model; without their mean, unrelated ones are near 0.
    _store(folder, words, vectors - vectors.mean(axis=0))
    np.save(folder / "mean.npy", vectors.mean(axis=0))
    source.write(folder / "model.json")


def keyed_vectors(folder: Path, words: Iterable[str]) -> Any:
    """gensim's KeyedVectors for those of the lower-case words that have a vector.

    Where the vectors came from a sentence model, every word has.
    """
    from gensim.models import KeyedVectors

    rows = {word: n for n, word in enumerate(json.loads((folder / "words.json").read_text()))}
    stored, wanted, found = np.load(folder / "vectors.npy", mmap_mode="r"), sorted(set(words)), {}
    for word in wanted:
        if spelt := next((s for s in (word, word.title(), word.upper()) if s in rows), None):
            found[word] = stored[rows[spelt]]
    if (folder / "model.json").exists() and (new := [w for w in wanted if w not in found]):
        vectors = SentenceEncoder(ModelSource.read(folder / "model.json"), 1).texts(new)
        found |= dict(zip(new, vectors - np.load(folder / "mean.npy"), strict=True))
    keyed = KeyedVectors(stored.shape[1])
    if found:
        keyed.add_vectors(list(found), np.array(list(found.values())))
    return keyed


def _store(folder: Path, words: Sequence[str], vectors: np.ndarray) -> None:
    write_json(folder / "words.json", list(words), compact=True)
    np.save(folder / "vectors.npy", vectors)


def _is_binary(path: Path) -> bool:
    """The format does not say. In the text form, the first word is followed by plain numbers."""
    from gensim.utils import open as open_compressed

    with open_compressed(str(path), "rb") as file:
        _, dimensions = map(int, file.readline(100).split())
        numbers = file.read(1000 + 4 * dimensions).partition(b" ")[2][: 2 * dimensions]
    return bool(numbers.translate(None, b"0123456789+-.eE \r\n"))
