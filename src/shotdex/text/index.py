"""The text index: windows of every passage, with their terms and sentence vectors."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import compress, islice
from pathlib import Path

import numpy as np

from shotdex.features.model_source import ModelSource
from shotdex.features.sentences import SentenceEncoder
from shotdex.library.database import creating, reading
from shotdex.library.job import Job
from shotdex.storage import atomic
from shotdex.text.analysis import Analyser, main_language
from shotdex.text.meanings import embed as _embed
from shotdex.text.meanings import text_key as _key
from shotdex.text.passages import SCREEN_TEXT, read_passages
from shotdex.text.terms import Field, TermIndex
from shotdex.text.windows import Stretch, stretches, windows

_SCHEMA = """
CREATE TABLE stretches (number INTEGER PRIMARY KEY, video TEXT, source TEXT, text TEXT, cues TEXT);
"""
_LANGUAGE_SAMPLE = 2000


class TextIndex:
    """Row i of `windows` is (stretch, first, last) and document i of `field`.

    `vectors` has a row for each window that `embedded` lists. Text on screen has none: it is
    mostly names and fragments, whose vectors match anything.
    """

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self._folder, self._threads = folder, threads
        self.windows = np.load(folder / "windows.npy", mmap_mode="r")
        self.embedded = np.load(folder / "embedded.npy", mmap_mode="r")
        self.vectors = np.asarray(np.load(folder / "vectors.npy", mmap_mode="r"))
        self.field: Field = TermIndex.load(folder / "terms").field()

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return SentenceEncoder(ModelSource.read(self._folder / "model.json"), self._threads)

    @cached_property
    def _videos(self) -> tuple[np.ndarray, np.ndarray]:
        """The videos' ids, and each window's place among them."""
        with reading(self._folder / "stretches.sqlite") as database:
            owners = [video for (video,) in database.execute("SELECT video FROM stretches")]
        ids, places = np.unique(np.array(owners, str), return_inverse=True)
        return ids, places[self.windows[:, 0]]

    def windows_of(self, videos: Collection[str]) -> np.ndarray:
        """(windows,) booleans."""
        ids, owners = self._videos
        return np.isin(ids, list(videos))[owners]

    def read(self, numbers: Iterable[int]) -> Iterator[tuple[Stretch, int, int]]:
        """For each of these windows, its stretch and its span in that one's text."""
        query = "SELECT video, source, text, cues FROM stretches WHERE number = ?"
        known: dict[int, Stretch] = {}
        with reading(self._folder / "stretches.sqlite") as database:
            for window in numbers:
                number, first, last = self.windows[window].tolist()
                if number not in known:
                    video, source, text, cues = database.execute(query, [number]).fetchone()
                    known[number] = Stretch(video, source, text, json.loads(cues))
                yield known[number], first, last


def build_text_index(job: Job) -> None:
    def all_stretches() -> Iterator[Stretch]:
        return stretches(read_passages(job.input("passages")))

    def all_texts() -> Iterator[str]:
        return (text for stretch in all_stretches() for text in _window_texts(stretch))

    with atomic(job.output) as folder:
        spans, has_meaning = [], []
        with creating(folder / "stretches.sqlite", _SCHEMA) as database:
            for number, stretch in enumerate(all_stretches()):
                row = (number, *stretch[:3], json.dumps(stretch.cues))
                database.execute("INSERT INTO stretches VALUES (?, ?, ?, ?, ?)", row)
                for span in windows(stretch.text):
                    spans.append((number, *span))
                    has_meaning.append(stretch.source != SCREEN_TEXT)
        np.save(folder / "windows.npy", np.array(spans, np.int32).reshape(-1, 3))
        np.save(folder / "embedded.npy", np.flatnonzero(has_meaning))

        step = len(spans) // _LANGUAGE_SAMPLE + 1
        language = main_language(islice(all_texts(), 0, None, step))
        documents = ({"text": text} for text in all_texts())
        analyser = Analyser(language, keep_stop_words=True)
        TermIndex.build(documents, ["text"], analyser).save(folder / "terms")

        _gather_vectors(job, lambda: compress(all_texts(), has_meaning), folder / "vectors.npy")
        ModelSource.read(job.input("model")).write(folder / "model.json")


def _gather_vectors(job: Job, texts: Callable[[], Iterable[str]], path: Path) -> None:
    """From the shards' vectors. What those lack, such as given transcripts, is embedded here."""
    keys = np.fromiter(map(_key, texts()), np.int64)
    order = np.argsort(keys)
    in_order, lacking, vectors = keys[order], np.ones(len(keys), bool), None

    def blocks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for name in job.artifact.inputs:
            if name.startswith("meanings"):
                with np.load(job.input(name)) as stored:
                    yield stored["keys"], stored["vectors"]
        rest = {_key(text): text for text in compress(texts(), lacking)} if lacking.any() else {}
        yield np.array(list(rest), np.int64), _embed(job, list(rest.values()))

    for found, block in blocks():
        firsts, lasts = (in_order.searchsorted(found, side) for side in ("left", "right"))
        for first, last, vector in zip(firsts, lasts, block, strict=True):
            if first < last:
                if vectors is None:
                    shape = (len(keys), len(vector))
                    vectors = np.lib.format.open_memmap(path, "w+", np.float32, shape)
                vectors[order[first:last]], lacking[order[first:last]] = vector, False
    if vectors is None:
        np.save(path, np.empty((0, 0), np.float32))
    else:
        vectors.flush()


def _window_texts(stretch: Stretch) -> list[str]:
    return [stretch.text[first:last] for first, last in windows(stretch.text)]
