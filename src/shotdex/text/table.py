"""The job that joins every source's passages into the library's one table."""

import json
from collections import defaultdict
from collections.abc import Iterator

from shotdex.library.database import reading
from shotdex.library.job import Job
from shotdex.text.passages import (
    SPEECH,
    Passage,
    creating_passages,
    read_passages,
    read_unit,
    read_units,
    store_unit,
)


def build_passage_table(job: Job) -> None:
    """The order of rows depends on the videos alone, not on how their work was shared out."""
    with creating_passages(job.output) as table:
        for key, passages, problem in _units(job):
            store_unit(table, key, passages, problem)
        table.executescript(
            """CREATE TEMP TABLE gathered AS SELECT * FROM passages;
            DELETE FROM passages;
            INSERT INTO passages SELECT * FROM gathered
                ORDER BY video, source, track, start, rowid;"""
        )


def _units(job: Job) -> Iterator[tuple[str, list[Passage], str]]:
    for name, units in job.settings["units"].items():
        problems = read_units(job.input(name))
        with reading(job.input(name)) as shard:
            for key in sorted(units.keys() & problems.keys()):
                yield key, read_unit(shard, units[key], key), problems[key]

    screened = [job.library.store / file for file in job.settings["screened"]]
    if "screen" in job.artifact.inputs:
        screened = [path for path, _ in job.batch_inputs("screen")]
    for path in screened:
        live = job.library.batches[path.stem]
        yield path.stem, [p for p in read_passages(path) if p.video in live], ""

    if "transcripts" in job.artifact.inputs:
        yield from ((f"given {video}", cues, "") for video, cues in _given(job).items())


def _given(job: Job) -> dict[str, list[Passage]]:
    transcripts = json.loads(job.input("transcripts").read_text())
    found: dict[str, list[Passage]] = defaultdict(list)
    for name in job.artifact.inputs:
        for file, video, *_ in json.loads(job.input(name).read_text()) if "members" in name else ():
            cues = transcripts.get(file, [])
            found[video] = found[video] or [Passage(video, SPEECH, "", a, b, t) for t, a, b in cues]
    return found
