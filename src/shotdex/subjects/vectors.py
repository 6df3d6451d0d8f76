"""Sentence vectors that are remembered on this machine, so that a second query costs little."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from shotdex.models.sentences import SentenceEncoder
from shotdex.models.source import ModelSource, resolve_model
from shotdex.store.cache import vector_table

Progress = Callable[[int, int], None]

_BLOCK = 256


class Embedder:
    """`model` is a fixed source, or a name. Nothing is loaded until a text needs it."""

    def __init__(
        self,
        model: ModelSource | str,
        threads: int | None = None,
        progress: Progress = lambda done, total: None,
    ) -> None:
        self._model, self._threads, self._progress = model, threads, progress

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """(n, dimensions) unit vectors for at least one text."""
        blocks = []
        with vector_table(self._encoder.folder.name) as database:
            for first in range(0, len(texts), _BLOCK):
                blocks.append(self._block(database, texts[first : first + _BLOCK]))
                self._progress(min(first + _BLOCK, len(texts)), len(texts))
        return np.concatenate(blocks, dtype=np.float32)

    def _block(self, database: sqlite3.Connection, texts: Sequence[str]) -> np.ndarray:
        keys = [hashlib.blake2b(t.encode(errors="replace"), digest_size=16).digest() for t in texts]
        query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(keys))})"
        known = dict(database.execute(query, keys))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            vectors = self._encoder.texts(new.values()).astype(np.float16)
            made = dict(zip(new, map(np.ndarray.tobytes, vectors), strict=True))
            with database:
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", made.items())
            known |= made
        return np.array([np.frombuffer(known[key], np.float16) for key in keys])

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        source = resolve_model(self._model) if isinstance(self._model, str) else self._model
        return SentenceEncoder(source, self._threads)
