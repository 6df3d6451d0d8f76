"""Folders that come and go like drives, and a library of them that is built without Snakemake."""

import json
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np
from conftest import run_shotdex

from shotdex.store.jobs import compute


def write_clip(path, title):
    """Its pictures and the title within it follow from `title`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(list(title.encode())).integers(0, 255, (48, 64, 3), np.uint8)
    with av.open(path, "w", "mp4") as container:
        container.metadata["title"] = title
        stream = container.add_stream("libx264", 5)
        stream.codec_context.width, stream.codec_context.height = 64, 48
        for _ in range(5):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(noise, "rgb24")))
        container.mux(stream.encode())
    return path


def write_subtitles(path, word):
    path.write_text(f"1\n00:00:00,000 --> 00:00:01,000\n{word}\n")


def _build(library, artifacts, *_):
    for artifact in artifacts:
        library.declare(artifact)
        for source in artifact.upstream().values():
            for batch in library.batches if source.stage.scope == "batch" else [""]:
                if not library.path(source, batch).exists():
                    compute(library, source, batch)


class _NoMeaning:
    def __init__(self, *_):
        pass

    def texts(self, texts):
        return np.full((len(texts), 384), 384**-0.5, np.float32)


class Shelves:
    """The commands are the real ones. Their jobs run in this process, with no sentence model."""

    def __init__(self, top):
        self.top, self.library = top, top / "library"

    def run(self, *words, **options):
        with (
            patch("shotdex.cli.building.build", _build),
            patch("shotdex.text.embeddings.SentenceEncoder", _NoMeaning),
            patch("shotdex.store.jobs.Job.report"),
        ):
            return run_shotdex(*words, "--library", self.library, cwd=self.top, **options)

    def rows(self, *words):
        return json.loads(self.run(*words, "--format", "json").out)

    def index(self, *words):
        return self.run("index", *words, "--only", "subtitles")

    def move(self, source, target):
        (self.top / source).rename(self.top / target)

    def states(self):
        return sorted((self._short(row["video"]), row["state"]) for row in self.rows("status"))

    def texts(self):
        return {(self._short(row["video"]), row["text"]) for row in self.rows("transcript")}

    def words(self):
        return {text for _, text in self.texts()}

    def traces(self, *words):
        """Those of the words that any file of the library holds."""
        files = (path for path in self.library.rglob("*") if path.is_file())
        stored = b"".join(path.read_bytes() for path in files)
        return {word for word in words if word.encode() in stored}

    def _short(self, path):
        return str(Path(path).relative_to(self.top))
