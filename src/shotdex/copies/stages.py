"""The stages that fingerprint videos, and arrange the fingerprints for look-up."""

from typing import TYPE_CHECKING

from shotdex.methods.steps import step
from shotdex.shots.stages import decoded
from shotdex.store.artifacts import Artifact
from shotdex.store.compaction import merge_tables
from shotdex.store.jobs import Input, Job

if TYPE_CHECKING:
    from shotdex.library.settings import LibrarySettings


def copy_index(settings: "LibrarySettings") -> Artifact:
    return build_copy_index(fingerprints=fingerprint_videos(decoded=decoded(settings)))


@step(".sqlite", "batch", 1, "fingerprints", weight=1, merge=merge_tables, reads_videos=True)
def fingerprint_videos(job: Job, decoded: Input) -> None:
    from shotdex.copies.fingerprints import fingerprint_batch

    fingerprint_batch(job, decoded.path)


@step("", "library", 1, "copies", only=("fingerprints",), plan=copy_index)
def build_copy_index(job: Job, fingerprints: Input) -> None:
    import faiss

    from shotdex.copies.indexing import write_index

    faiss.omp_set_num_threads(job.threads)
    write_index(job.output, job.each_batch(fingerprints), job.library.latest(job.artifact.folder))
