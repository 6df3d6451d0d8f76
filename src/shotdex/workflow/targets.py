"""Artifacts that are wanted, each with its library."""

from collections.abc import Iterable

from shotdex.features.model_source import resolve_model
from shotdex.library.artifacts import Artifact
from shotdex.library.library import Library
from shotdex.library.stages import MODEL, TEXT_MODEL

Target = tuple[Library, Artifact]


def files_of(library: Library, artifact: Artifact) -> list[str]:
    """Relative to the library's folder."""
    batches = library.batches if artifact.stage.scope == "batch" else [""]
    return [library.path(artifact, b).relative_to(library.folder).as_posix() for b in batches]


def is_built(library: Library, artifact: Artifact) -> bool:
    return all((library.folder / file).exists() for file in files_of(library, artifact))


def download_models(targets: Iterable[Target]) -> None:
    """Done by the main process, which has a terminal for progress and a network."""
    models = {
        library.path(source): source
        for library, artifact in targets
        for source in artifact.upstream().values()
        if source.stage in (MODEL, TEXT_MODEL)
    }
    for path, model in models.items():
        if not path.exists():
            resolve_model(**model.settings)
