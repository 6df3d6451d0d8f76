"""Which artifacts given settings call for."""

from collections.abc import Callable
from pathlib import Path

from shotdex.features.model_source import folder_revision
from shotdex.library import stages
from shotdex.library.artifacts import Artifact
from shotdex.library.settings import LibrarySettings


def decoded(settings: LibrarySettings) -> Artifact:
    return Artifact(stages.DECODED, settings.keyframes.model_dump())


def shots(settings: LibrarySettings) -> Artifact:
    return Artifact(stages.SHOTS, inputs={"decoded": decoded(settings)})


def model(name: str, revision: str | None = None) -> Artifact:
    if Path(name).is_absolute():
        revision = folder_revision(Path(name))
    return Artifact(stages.MODEL, {"name": name, "revision": revision})


def text_model(name: str) -> Artifact:
    return Artifact(stages.TEXT_MODEL, model(name).settings)


def pictures(settings: LibrarySettings) -> Artifact:
    encoder = model(settings.pictures.model, settings.pictures.revision)
    return Artifact(stages.PICTURES, inputs={"decoded": decoded(settings), "model": encoder})


def search(settings: LibrarySettings) -> Artifact:
    vectors = pictures(settings)
    inputs = {"shots": shots(settings), "pictures": vectors, "model": vectors.inputs["model"]}
    return Artifact(stages.SEARCH, inputs=inputs)


def copies(settings: LibrarySettings) -> Artifact:
    fingerprints = Artifact(stages.FINGERPRINTS, inputs={"decoded": decoded(settings)})
    return Artifact(stages.COPIES, inputs={"fingerprints": fingerprints})


# What `shotdex index --only` can name. Shots are always built.
PARTS: dict[str, Callable[[LibrarySettings], Artifact]] = {
    "shots": shots,
    "pictures": search,
    "fingerprints": copies,
}
# These depend on sidecar files too, so text/planning.py has their recipes.
TEXT_PARTS = ("subtitles", "speech", "screen-text")
