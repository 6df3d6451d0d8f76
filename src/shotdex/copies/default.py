"""Method: the detector behind `shotdex copies`, with an index of the ranked part alone."""

from typing import Any

from shotdex.copies.method import (
    CopyRunSettings,
    Match,
    join_copy_matches,
    query_files,
    query_groups,
    without_overlaps,
)
from shotdex.copies.stages import copy_index
from shotdex.errors import MediaError
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

TASK = "copies"
Parameters = CopyRunSettings


def plan(run: Run[CopyRunSettings]) -> Artifact:
    whole_library = copy_index(run.parameters)
    built = index_split_fingerprints(
        part=run.part,
        fingerprints=whole_library.inputs["fingerprints"],
        layout=whole_library.stage.version,
    )
    groups = query_groups(run.queries).items()
    return join_copy_matches(
        **{name: detect_copies(index=built, queries=group) for name, group in groups}
    )


@step("", name="split_copy_index")
def index_split_fingerprints(job: Job, part: Input, fingerprints: Input, layout: int) -> None:
    """`layout` is there so that a new form of index is built anew."""
    from shotdex.copies.indexing import write_index

    wanted = Part(part).videos
    batches = ((batch, videos & wanted) for batch, videos in job.library.batches.items())
    write_index(job.output, [(fingerprints.of(b).path, videos) for b, videos in batches if videos])


@step(".json", name="copy_matches")
def detect_copies(job: Job, index: Input, queries: Input) -> dict[str, Any]:
    from shotdex.copies.detector import CopyDetector

    detector = CopyDetector(job.library, (index.artifact, index.path))
    names = {item.video: item.file for item in Part(index.source("part")).items}
    files = {
        path: names.get(video) for path, video in job.library.catalogue.videos_by_path().items()
    }
    matches, warnings = {}, []
    for query, path in query_files(queries).items():
        try:
            copies = detector.find(path, threshold=0.0)
        except MediaError as error:
            copies = []
            warnings.append(f"{query}: {error}")
        matches[query] = without_overlaps(
            Match._make([copy.query_start, copy.query_end, files[copy.video], *copy[4:8]])
            for copy in copies
            if not copy.is_sound_only
        )
    return {"matches": matches, "warnings": warnings}
