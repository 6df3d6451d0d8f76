"""Snapshots of what a user supplies, named by their content so that steps can depend on them."""

from pathlib import Path

from shotdex.library.artifacts import Artifact, Stage
from shotdex.library.identity import content_id
from shotdex.storage import digest, write_json

GIVEN = Stage("given", 1, "single", ".json")


def given(store: Path, value: object) -> Artifact:
    """Store a JSON value. Reformatting the file it was parsed from then recomputes nothing."""
    artifact = Artifact(GIVEN, {"content": digest(value)})
    if not (path := store / artifact.file()).exists():
        write_json(path, value, compact=True)
    return artifact


def file_reference(path: Path) -> dict[str, str]:
    """A file that a step opens by its path, with what makes a change to it count."""
    return {"path": str(path.absolute()), "content": content_id(path)}
