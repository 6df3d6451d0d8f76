"""Artifacts that are wanted, each with its library."""

from collections.abc import Iterable

from shotdex.library.library import Library
from shotdex.models.exports import is_exported
from shotdex.models.source import ModelSource, resolve_model
from shotdex.store.artifacts import Artifact

Target = tuple[Library, Artifact]


def files_of(library: Library, artifact: Artifact) -> list[str]:
    """Relative to the library's folder."""
    batches = library.batches if artifact.stage.scope == "batch" else [""]
    return [library.path(artifact, b).relative_to(library.folder).as_posix() for b in batches]


def is_built(library: Library, artifact: Artifact) -> bool:
    return all((library.folder / file).exists() for file in files_of(library, artifact))


def download_models(targets: Iterable[Target]) -> list[ModelSource]:
    """Done by the main process, which has a terminal for progress and a network."""
    models = {
        library.path(source): source
        for library, artifact in targets
        for source in artifact.upstream().values()
        if source.stage.pins_model
    }
    sources = [
        ModelSource.read(path) if path.exists() else resolve_model(**model.settings)
        for path, model in models.items()
    ]
    for source in sources:
        if not is_exported(source):  # a library may have come from another machine
            source.folder()
    return list(dict.fromkeys(sources))
