"""The job that joins every source's passages into the library's one table."""

import json
from collections import defaultdict
from collections.abc import Iterator

from shotdex.library.job import Job
from shotdex.text.passages import (
    CHAPTER,
    DESCRIPTION,
    SPEECH,
    SUBTITLES,
    TITLE,
    Passage,
    copy_units,
    creating_passages,
    read_passages,
    store_unit,
)

# While it exists, the temporary table takes the rows that are meant for `passages`.
_GATHER = "CREATE TEMP TABLE passages AS SELECT * FROM main.passages"
_SORT = """INSERT INTO main.passages SELECT * FROM temp.passages
           ORDER BY video, source, track, start, unit, rowid"""
# A title often stands in the file and in its sidecar too.
_DROP_REPEATS = f"""DELETE FROM temp.passages WHERE rowid IN (
    SELECT rowid FROM (SELECT rowid, row_number() OVER (
        PARTITION BY video, source, start, end, text ORDER BY unit) AS place
    FROM temp.passages WHERE source IN {TITLE, DESCRIPTION, CHAPTER}) WHERE place > 1)"""
# Subtitles from several files may share a name, such as en.
_NUMBER_TRACKS = f"""UPDATE temp.passages AS p SET track = p.track || '-' || place FROM (
    SELECT video, track, unit, row_number() OVER (PARTITION BY video, track ORDER BY unit) AS place
    FROM temp.passages WHERE source = '{SUBTITLES}' GROUP BY 1, 2, 3) AS t
    WHERE place > 1 AND source = '{SUBTITLES}'
    AND (p.video, p.track, p.unit) = (t.video, t.track, t.unit)"""


def build_passage_table(job: Job) -> None:
    """The order of rows depends on the videos alone, not on how their work was shared out."""
    with creating_passages(job.output) as table:
        table.execute(_GATHER)
        for name, units in job.settings["units"].items():
            copy_units(table, job.input(name), units)
        for key, passages in _other_units(job):
            store_unit(table, key, passages)
        for statement in (_DROP_REPEATS, _NUMBER_TRACKS, _SORT):
            table.execute(statement)


def _other_units(job: Job) -> Iterator[tuple[str, list[Passage]]]:
    screened = [job.library.store / file for file in job.settings["screened"]]
    if "screen" in job.artifact.inputs:
        screened = [path for path, _ in job.batch_inputs("screen")]
    for path in screened:
        live = job.library.batches[path.stem]
        yield path.stem, [p for p in read_passages(path) if p.video in live]

    if "transcripts" in job.artifact.inputs:
        yield from ((f"given {video}", cues) for video, cues in _given(job).items())


def _given(job: Job) -> dict[str, list[Passage]]:
    transcripts = json.loads(job.input("transcripts").read_text())
    found: dict[str, list[Passage]] = defaultdict(list)
    for name in job.artifact.inputs:
        for file, video, *_ in json.loads(job.input(name).read_text()) if "members" in name else ():
            cues = transcripts.get(file, [])
            found[video] = found[video] or [Passage(video, SPEECH, "", a, b, t) for t, a, b in cues]
    return found
