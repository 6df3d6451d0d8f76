"""Documents and subjects as directions among a multilingual sentence model's vectors."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shotdex.indexes.arrays import unit
from shotdex.inputs.documents import Document
from shotdex.inputs.names import Name
from shotdex.subjects.vectors import Embedder

_PASSAGE_CHARACTERS = 460
# Where passages are taken, in sixteenths of a text. Any first few are spread over it.
_PLACES = (1, 9, 5, 13, 3, 11, 7, 15)
# Large collections get fewer passages a document, down to the title and description alone.
_PASSAGES_IN_ALL = 20_000
_METADATA_SHARE = 0.35
_DOCUMENTS_AT_ONCE = 2000
# Only part of the collection's mean is taken off, or a music archive would not be about music.
_CENTRING, _FEW_DOCUMENTS = 0.7, 3
_PROMPTS = ("{}", "This is about {}.", "A talk about {}.", "topic: {}")
_BROKEN_FIRST, _BROKEN_LAST = re.compile(r"^[^ ]{0,30} "), re.compile(r" [^ ]{0,30}\Z")


def document_vectors(documents: Sequence[Document], embed: Embedder) -> np.ndarray:
    """(documents, dimensions) unit vectors, from the collection's centre; zero without text."""
    count = min(len(_PLACES), _PASSAGES_IN_ALL // len(documents))
    vectors = np.zeros((len(documents), embed([""]).shape[1]), np.float32)
    for first in range(0, len(documents), _DOCUMENTS_AT_ONCE):
        pieces = [
            (row, text, share)
            for row, document in enumerate(documents[first : first + _DOCUMENTS_AT_ONCE], first)
            for text, share in _weighted_texts(document, count)
        ]
        if pieces:
            rows, texts, shares = zip(*pieces, strict=True)
            np.add.at(vectors, list(rows), embed(texts) * np.array(shares, np.float32)[:, None])
    written = vectors.any(axis=1)
    vectors[written] -= _CENTRING * vectors.sum(axis=0) / (written.sum() + _FEW_DOCUMENTS)
    return unit(vectors)


def subject_vectors(subjects: Sequence[Name], embed: Embedder) -> np.ndarray:
    """(subjects, dimensions) unit vectors, less what all subjects have in common."""

    def prompted(names: Sequence[str]) -> np.ndarray:
        vectors = embed([prompt.format(name) for name in names for prompt in _PROMPTS])
        return vectors.reshape(len(names), len(_PROMPTS), -1).mean(axis=1)

    general = Path(__file__).with_name("general_subjects.txt").read_text().split()
    named = prompted([subject.name.lower() for subject in subjects])
    described = prompted(
        [": ".join(filter(None, [s.name.lower(), s.description])) for s in subjects]
    )
    return unit((named + described) / 2 - prompted(general).mean(axis=0))


def _weighted_texts(document: Document, count: int) -> list[tuple[str, float]]:
    metadata = ". ".join(filter(str.strip, [document.title, document.description]))
    body = document.transcript.strip() or document.shown.strip()
    passages = _passages(body, max(count, not metadata))
    share = (_METADATA_SHARE if passages else 1.0) if metadata else 0.0
    texts = [(passage, (1 - share) / len(passages)) for passage in passages]
    return [(metadata[: 4 * _PASSAGE_CHARACTERS], share), *texts] if metadata else texts


def _passages(text: str, count: int) -> list[str]:
    slots = max(1, len(text) // _PASSAGE_CHARACTERS)
    passages = []
    for slot in dict.fromkeys(place * slots // 16 for place in _PLACES[:count]):
        first, last = slot * _PASSAGE_CHARACTERS, (slot + 1) * _PASSAGE_CHARACTERS
        passage = _BROKEN_FIRST.sub("", text[first:last]) if first else text[:last]
        passages.append(_BROKEN_LAST.sub("", passage) if last < len(text) else passage)
    return list(filter(str.strip, passages))
