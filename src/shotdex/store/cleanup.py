"""Free the space of artifacts that nothing reads any more."""

from collections.abc import Iterable

from shotdex.library.library import Library
from shotdex.store.artifacts import Artifact
from shotdex.store.cache import forget_contents
from shotdex.store.files import (
    artifact_folders,
    discard,
    discard_artifact,
    key_of,
    name_of,
    outputs_in,
    stored_artifacts,
)


def drop_superseded(library: Library) -> None:
    """Delete the indexes that earlier runs replaced, and the batches that they merged.

    That waits for the next run so that a query which began before the change can finish.
    """
    for artifact in (artifacts := list(stored_artifacts(library.store))):
        if artifact.stage.scope == "library":
            outputs = set(outputs_in(library.store / artifact.folder))
            discard(outputs - {library.latest(artifact.folder)})
    if all(key_of(output) == library.state for output in library.read_now()):
        _drop_batches(library, artifacts, keep=library.catalogue.batch_ids())


def drop_dead(library: Library) -> None:
    """Delete every output that may speak of a video that is no longer kept."""
    artifacts = list(stored_artifacts(library.store))
    _drop_batches(library, artifacts, keep=set(library.catalogue.kept_batches()))
    for artifact in artifacts:
        outputs = outputs_in(library.store / artifact.folder)
        if artifact.stage.scope == "library":
            discard(output for output in outputs if key_of(output) != library.state)
    with library.catalogue.transaction():
        library.catalogue.forget_dead()


def drop_answers(library: Library) -> None:
    """Delete what named runs computed from all the videos together; `index --method` redoes it."""
    forget_contents(library.folder)
    for artifact in list(stored_artifacts(library.store)):
        scopes = {source.stage.scope for source in artifact.upstream().values()}
        if artifact.stage.scope == "single" and scopes != {"single"}:
            discard(outputs_in(library.store / artifact.folder))


def drop_unused(library: Library, wanted: Iterable[Artifact]) -> None:
    """Delete the artifacts of settings that are no longer in use, but none that is `wanted`."""
    used = library.used_folders().union(*(artifact.upstream() for artifact in wanted))
    for folder in map(name_of, artifact_folders(library.store)):
        if folder not in used:
            discard_artifact(library.store, folder)


def _drop_batches(library: Library, artifacts: list[Artifact], keep: set[str]) -> None:
    for artifact in artifacts:
        if artifact.stage.scope == "batch":
            discard(p for p in outputs_in(library.store / artifact.folder) if key_of(p) not in keep)
