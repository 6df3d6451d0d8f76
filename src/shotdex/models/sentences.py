"""Embed sentences of any language by their meaning, as float32 unit vectors."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from shotdex.indexes.arrays import mapped
from shotdex.machine import usable_cores
from shotdex.models.exports import SENTENCES, exported
from shotdex.models.runtime import VectorModel, encodable
from shotdex.models.source import ModelSource

_LONGEST_QUERY = 2000


class SentenceEncoder:
    """Runs the 8-bit export of a sentence-transformers model. It loads when first used."""

    def __init__(self, source: ModelSource, threads: int | None = None) -> None:
        self.threads = threads or usable_cores()
        self.folder = exported(source, SENTENCES)

    def texts(self, texts: Iterable[str]) -> np.ndarray:
        """(n, dimensions) for n texts; words past the model's length (about 90) are cut off."""
        return self._vectors(self._tokenizer.encode(encodable(text)).ids for text in texts)

    def query(self, text: str) -> np.ndarray:
        """The vector of one text, sooner than `texts` gives its first."""
        if self._pieces is None:
            return self.texts([text])[0]
        return self._vectors([self._pieces.token_ids(encodable(text)[:_LONGEST_QUERY])])[0]

    def _vectors(self, token_ids: Iterable[list[int]]) -> np.ndarray:
        return self._model.vectors([self._table[ids][None].astype(np.float32)] for ids in token_ids)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(self.folder / "tokenizer.json"))

    @cached_property
    def _pieces(self) -> Any:
        from shotdex.models.pieces import StoredPieces

        path = self.folder / "pieces.sqlite"
        return StoredPieces(path) if path.exists() else None

    @cached_property
    def _table(self) -> np.ndarray:
        """Most of a multilingual model is its token vectors, of which a text needs few."""
        return mapped(self.folder, "tokens")

    @cached_property
    def _model(self) -> VectorModel:
        return VectorModel(self.folder / "sentences.xml", self.threads)
