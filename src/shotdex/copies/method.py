"""What every copy method shares: its settings, how it reads queries, and the form of its answer.

A method's `plan` returns a step whose JSON has `matches`, a list of `Match` for each query's id,
and `warnings`. It includes candidates below the threshold, which only scoring applies.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field

from shotdex.methods.given import GIVEN
from shotdex.methods.run import RunSettings
from shotdex.methods.steps import step
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job


class CopyRunSettings(RunSettings):
    threshold: float = Field(default=0.5, allow_inf_nan=False)
    """The score from which a match is asserted to be a copy."""
    profile: Literal["nofa", "balanced"] = "nofa"
    """The profile that the run file is submitted under. Both are scored."""


class Match(NamedTuple):
    """The query's `query_start` to `query_end` shows the part's `file` from `start` to `end`."""

    query_start: float
    query_end: float
    file: str
    start: float
    end: float
    score: float
    evidence: str = "picture"

    def overlaps(self, other: "Match") -> bool:
        return self.file == other.file and max(self.start, other.start) < min(self.end, other.end)


def without_overlaps(matches: Iterable[Match]) -> list[Match]:
    """Best first. Of one query's matches that overlap in a reference, a run may hold only one."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda match: (-match.score, match.start - match.end)):
        if not any(map(match.overlaps, kept)):
            kept.append(match)
    return kept


def read_matches(answer: Input) -> dict[str, list[Match]]:
    return {
        query: [Match(*row) for row in rows] for query, rows in answer.load()["matches"].items()
    }


def query_groups(queries: Artifact) -> dict[str, Artifact]:
    """The queries in groups, by name, each worth a job of its own."""
    return dict(queries.inputs) if queries.is_of(list_copy_queries) else {"group": queries}


def query_files(queries: Input) -> dict[str, Path]:
    """The file of each query of a group, or of all groups, by the query's id."""
    if queries.artifact.is_of(list_copy_queries):
        groups = map(queries.source, queries.artifact.inputs)
        return {query: path for group in groups for query, path in query_files(group).items()}
    if queries.artifact.is_of(GIVEN):
        return {query: Path(file["path"]) for query, file in queries.load().items()}
    return {path.stem: path for path in sorted(queries.path.glob("*.mp4"))}


@step(".json", name="copy_queries")
def list_copy_queries(job: Job, **groups: Input) -> list[str]:
    """A group is a folder of MP4 files, or a given `file_reference` for each id."""
    return [query for group in groups.values() for query in query_files(group)]


@step(".json", name="joined_copy_matches")
def join_copy_matches(job: Job, **answers: Input) -> dict[str, Any]:
    loaded = [answer.load() for answer in answers.values()]
    return {
        "matches": {query: rows for each in loaded for query, rows in each["matches"].items()},
        "warnings": [warning for each in loaded for warning in each["warnings"]],
    }
