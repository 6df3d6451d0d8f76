"""A text model's tokens and their vectors, kept apart from it.

They are most of a multilingual model, and a text needs few of them.
"""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from shotdex.indexes.arrays import mapped

_LONGEST_QUERY = 2000


def store_vocabulary(tokenizer: Any, vectors: np.ndarray, folder: Path) -> None:
    from shotdex.models.pieces import store_pieces

    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    store_pieces(tokenizer, folder / "pieces.sqlite")
    np.save(folder / "tokens.npy", vectors.astype(np.float16))


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def ids(self, text: str) -> list[int]:
        """Slow for the first text, and quick for many."""
        return self._tokenizer.encode(_encodable(text)).ids

    def query_ids(self, text: str) -> list[int]:
        """The same, quick for the first."""
        if self._pieces is None:
            return self.ids(text)
        return self._pieces.token_ids(_encodable(text)[:_LONGEST_QUERY])

    def vectors(self, ids: list[int] | np.ndarray) -> np.ndarray:
        """(1, tokens, width)."""
        return self._table[ids][None].astype(np.float32)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(self._folder / "tokenizer.json"))

    @cached_property
    def _pieces(self) -> Any:
        from shotdex.models.pieces import StoredPieces

        path = self._folder / "pieces.sqlite"
        return StoredPieces(path) if path.exists() else None

    @cached_property
    def _table(self) -> np.ndarray:
        return mapped(self._folder, "tokens")


def _encodable(text: str) -> str:
    """Undecodable bytes from a shell arrive as surrogates, which tokenizers refuse."""
    return text.encode(errors="replace").decode()
