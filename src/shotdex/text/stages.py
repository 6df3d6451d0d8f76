"""The stages that gather text and index it. planning.py decides which shards they are run for."""

from pathlib import Path
from typing import Any

from shotdex.library.library import Library
from shotdex.methods.steps import step
from shotdex.store.artifacts import Artifact
from shotdex.store.compaction import merge_tables
from shotdex.store.jobs import Input, Job
from shotdex.text.shards import salvage_shard

TEXT_PARTS = ("subtitles", "speech", "screen-text")


def _seconds_heard(library: Library, shard: Artifact) -> float:
    return sum(end - start for *_, (start, end) in shard.settings["units"])


def _seconds_of_videos(library: Library, artifact: Artifact) -> float:
    units = artifact.inputs.get("shard", artifact).settings["units"]
    return sum(library.catalogue.info(video).duration for video in {v for _, v, _ in units})


def _salvage(library: Library, output: Path) -> bool:
    return salvage_shard(library.find_whole(join_passages), output)


@step(".sqlite", version=1, name="written", seconds=_seconds_of_videos, salvage=_salvage)
def read_subtitles_and_titles(job: Job, units: list, attempt: int) -> None:
    from shotdex.text.subtitles import read_shard

    read_shard(job, units)


@step(".sqlite", version=1, name="speech", weight=3, seconds=_seconds_heard, salvage=_salvage)
def transcribe_speech(
    job: Job,
    model: Input,
    units: list,
    attempt: int,
    language: str | None,
    always: bool,
    vocabulary: Input | None = None,
) -> None:
    from shotdex.text.speech import transcribe_shard

    terms, tables = vocabulary.load() if vocabulary else [], job.library.planned(join_passages)
    transcribe_shard(job, model.path, units, language, always, terms, tables)


@step(".sqlite", "batch", 1, "screen-text", weight=2, merge=merge_tables, reads_videos=True)
def read_screen_text(job: Job, decoded: Input) -> None:
    from shotdex.text.ocr import recognise_screen_text

    recognise_screen_text(job, decoded.path)


@step(".npz", version=1, name="meanings", seconds=_seconds_of_videos)
def embed_passages(job: Job, shard: Input, model: Input, exporter: object = None) -> dict[str, Any]:
    from shotdex.text.embeddings import embed, keyed, window_keys

    texts = window_keys(shard.path)
    return keyed(list(texts), embed(model.path, job.threads, list(texts.values())))


@step(".sqlite", "library", 1, "passages", only=TEXT_PARTS)
def join_passages(job: Job, units: dict, screened: list[str], **sources: Input) -> None:
    from shotdex.text.table import write_passage_table

    write_passage_table(job, units, screened, sources)


@step("", "library", 1, "text", only=TEXT_PARTS)
def build_text_index(
    job: Job,
    passages: Input,
    model: Input,
    analysis: int = 1,
    exporter: object = None,
    **embeddings: Input,
) -> None:
    from shotdex.text.indexing import write_text_index

    write_text_index(job, passages.path, model.path, [each.path for each in embeddings.values()])
