"""Tokenise one short text without loading a whole vocabulary, which takes longer than a search.

A Unigram tokenizer only ever picks among the pieces that occur in the text, so a model of just
those gives the same tokens.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tokenizers import Tokenizer
from tokenizers.models import Unigram


def store_pieces(tokenizer: Tokenizer, path: Path) -> None:
    """Writes nothing for other kinds of tokenizer, whose vocabularies are small."""
    described = json.loads(tokenizer.to_str())
    model = described["model"]
    if model["type"] != "Unigram" or model.get("byte_fallback"):
        return
    vocabulary = model["vocab"]
    emptied = described | {"model": model | {"vocab": [["", 0.0]], "unk_id": 0}, "added_tokens": []}
    facts = {
        "emptied": json.dumps(emptied),
        "unknown": [model["unk_id"], min(score for _, score in vocabulary)],
        "longest": max(len(piece) for piece, _ in vocabulary),
        "most": described["truncation"]["max_length"],
        "ends": tokenizer.encode("").ids,
    }
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE facts (json TEXT)")
        database.execute("INSERT INTO facts VALUES (?)", [json.dumps(facts)])
        database.execute(
            "CREATE TABLE pieces (piece TEXT PRIMARY KEY, score REAL, id INTEGER) WITHOUT ROWID"
        )
        rows = sorted((piece, score, number) for number, (piece, score) in enumerate(vocabulary))
        database.executemany("INSERT OR IGNORE INTO pieces VALUES (?, ?, ?)", rows)


class StoredPieces:
    def __init__(self, path: Path) -> None:
        address = f"{path.absolute().as_uri()}?immutable=1"
        self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
        self._facts = json.loads(self._database.execute("SELECT * FROM facts").fetchone()[0])
        self._emptied = Tokenizer.from_str(self._facts["emptied"])

    def token_ids(self, text: str) -> list[int]:
        normalizer, facts = self._emptied.normalizer, self._facts
        normal = normalizer.normalize_str(text) if normalizer else text
        words = [word for word, _ in self._emptied.pre_tokenizer.pre_tokenize_str(normal)]
        parts = {
            word[start : start + length]
            for word in words
            for start in range(len(word))
            for length in range(1, facts["longest"] + 1)
        }
        query = "SELECT * FROM pieces WHERE piece IN (SELECT value FROM json_each(?))"
        found = self._database.execute(query, [json.dumps([*parts])]).fetchall()
        found.insert(0, ("\0", facts["unknown"][1], facts["unknown"][0]))
        model = Unigram([row[:2] for row in found], 0)
        ids = [found[token.id][2] for word in words for token in model.tokenize(word)]
        room = facts["most"] - len(facts["ends"])
        return [*facts["ends"][:-1], *ids[:room], *facts["ends"][-1:]]
