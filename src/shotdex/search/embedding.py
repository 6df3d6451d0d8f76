"""The jobs that prepare the image-text model and embed keyframes with it."""

from collections.abc import Iterator
from importlib.resources import files
from typing import cast

import numpy as np

from shotdex.features.encoder import Device, Encoder, bulk_encoder
from shotdex.features.model_source import ModelSource, resolve_model
from shotdex.library.decoded import count_keyframes, keyframe_jpegs
from shotdex.library.job import Job
from shotdex.storage import atomic


def generic_queries(encoder: Encoder) -> np.ndarray:
    """Vectors of everyday sentences, against which a picture's general appeal is measured."""
    text = files("shotdex.search").joinpath("generic_sentences.txt").read_text()
    return encoder.fixed_texts(text.splitlines())


def prepare_model(job: Job) -> None:
    source = resolve_model(**job.settings)
    generic_queries(Encoder(source, job.threads))
    source.write(job.output)


def embed_batch(job: Job, device: str) -> None:
    from shotdex.media.jpeg import from_jpeg

    decoded = job.input("decoded")
    total = count_keyframes(decoded)

    def pictures() -> Iterator[np.ndarray]:
        for done, jpeg in enumerate(keyframe_jpegs(decoded)):
            job.report(done / total)
            yield from_jpeg(jpeg)

    source = ModelSource.read(job.input("model"))
    vectors = bulk_encoder(source, job.threads, cast(Device, device)).pictures(pictures())
    with atomic(job.output) as scratch:
        np.save(scratch, vectors.astype(np.float16))
