"""Snapshots of what a user supplies, named by their content so that steps can depend on them."""

from pathlib import Path

from shotdex.library.identity import content_id
from shotdex.storage import digest
from shotdex.store.artifacts import Artifact, Stage

GIVEN = Stage("given", 1, "single", ".json")


def given(value: object) -> Artifact:
    """Of a JSON value. Reformatting the file it was parsed from then recomputes nothing."""
    return Artifact(GIVEN, {"content": digest(value)}, value=(value,))


def file_reference(path: Path) -> dict[str, str]:
    """A file that a step opens by its path, with what makes a change to it count."""
    return {"path": str(path.absolute()), "content": content_id(path)}
