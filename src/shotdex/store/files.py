"""List and delete what lies in a library's store of artifacts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from shotdex.errors import DamageError
from shotdex.storage import remove
from shotdex.store.artifacts import RECIPE, STAGES, Artifact
from shotdex.store.checksums import seal_of, unreached_videos

LOGS = "logs"


def artifact_folders(store: Path) -> list[Path]:
    stages = [stage for stage in store.glob("[!.]*") if stage.is_dir() and stage.name != LOGS]
    return sorted(folder for stage in stages for folder in stage.glob("[!.]*") if folder.is_dir())


def name_of(folder: Path) -> str:
    """As `Artifact.folder` gives it."""
    return f"{folder.parent.name}/{folder.name}"


def stored_artifacts(store: Path) -> Iterator[Artifact]:
    """Every artifact that has a recipe, built or not."""
    for folder in artifact_folders(store):
        with suppress(DamageError):
            yield Artifact.load(store, name_of(folder))


def outputs_in(folder: Path) -> list[Path]:
    """The finished files of one artifact."""
    return [path for path in folder.glob("[!.]*") if path.name != RECIPE]


def key_of(output: Path) -> str:
    """The batch or state that an output is for."""
    return output.name.partition(".")[0]


def log_of(output: Path) -> Path:
    return output.parents[2] / LOGS / name_of(output.parent) / f"{key_of(output)}.log"


def unreached_in(store: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each output for a batch that had to do without some videos' files, and those videos."""
    for stage in (stage for stage in STAGES.values() if stage.reads_videos):
        for folder in (store / stage.name).glob("*"):
            yield from ((p, videos) for p in outputs_in(folder) if (videos := unreached_videos(p)))


def size_of(folder: Path) -> int:
    """In bytes; a file with several names counts once."""
    files = (path.lstat() for path in folder.rglob("*") if not path.is_dir())
    return sum({status.st_ino: status.st_size for status in files}.values())


def discard(outputs: Iterable[Path]) -> None:
    """The seal goes first: one that an interruption left alone would pass for damage."""
    for output in outputs:
        for path in (seal_of(output), output, log_of(output)):
            remove(path)


def discard_artifact(store: Path, folder: str) -> None:
    remove(store / folder)
    remove(store / LOGS / folder)


def discard_dependents(store: Path, outputs: Iterable[Path]) -> None:
    """Delete what was made from these outputs, except what only the videos could renew."""
    keys: dict[str, set[str]] = {}
    for output in outputs:
        keys.setdefault(name_of(output.parent), set()).add(key_of(output))
    for artifact in stored_artifacts(store) if keys else ():
        for source in map(artifact.upstream().get, keys.keys() - {artifact.folder}):
            if source and not artifact.stage.salvage:
                made = outputs_in(store / artifact.folder)
                per_batch = source.stage.scope == artifact.stage.scope == "batch"
                discard(p for p in made if not per_batch or key_of(p) in keys[source.folder])
