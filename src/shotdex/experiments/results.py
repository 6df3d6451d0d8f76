"""The finished runs, as the planner listed them in results/plan.json."""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import shotdex.stages  # noqa: F401  # so that recipes are read with their stages
from shotdex.library.library import Library
from shotdex.storage import digest, write_json
from shotdex.store.artifacts import CODE, Artifact
from shotdex.store.jobs import Input

SCORES_FILE = "scores.json"


@dataclass(frozen=True)
class Result:
    """One run on the test or validation part of a collection."""

    collection: str
    task: str
    part: str
    name: str
    method: str
    sweep: str | None
    swept: dict[str, Any]
    parameters: dict[str, Any]
    xml: dict[str, str | int]
    smoke_test: bool
    evaluation: Input
    figures: list[Input]
    key: str

    @cached_property
    def summary(self) -> dict[str, Any]:
        return json.loads((self.evaluation.path / SCORES_FILE).read_text())

    @cached_property
    def scores(self) -> dict[str, float]:
        """By measure, the main one first."""
        return dict(self.summary["scores"])

    @cached_property
    def provenance(self) -> dict[str, Any]:
        made_from = self.evaluation.artifact.upstream().values()
        models = [Input(a, self.evaluation.locate).load() for a in made_from if a.stage.pins_model]
        return {
            "plan": self.key,
            "method": self.method,
            "settings": self.parameters,
            "models": {model["name"]: model["revision"] for model in models},
            "stages": {a.stage.name: a.stage.version or a.settings[CODE][-1] for a in made_from},
            "versions": self.summary["versions"],
        }


def read_results(plan: Path, place: str = "") -> list[Result]:
    """All, or those whose `collection/task/name/` begins with `place`."""

    @cache
    def library(collection: str) -> Library:
        return Library(plan.parent / collection / "library")

    def finished(collection: str, folder: str) -> Input:
        return Input(Artifact.load(library(collection).store, folder), library(collection).path)

    results = []
    for entry in json.loads(plan.read_text()):
        if not "{collection}/{task}/{name}/".format_map(entry).startswith(place):
            continue
        evaluation = finished(entry["collection"], entry["evaluation"])
        figures = [finished(entry["collection"], folder) for folder in entry["figures"]]
        results.append(
            Result(**entry | {"evaluation": evaluation, "figures": figures}, key=digest(entry))
        )
    return results


def by_section(results: list[Result]) -> dict[tuple[str, str], list[Result]]:
    """Grouped by collection and task."""
    sections = defaultdict(list)
    for result in results:
        sections[result.collection, result.task].append(result)
    return dict(sections)


def chosen_runs(section: list[Result], lower_is_better: frozenset[str]) -> set[str]:
    """The best of each sweep on the validation part; of equals, the first listed."""
    best: dict[str, tuple[float, str]] = {}
    for result in section:
        if result.part == "validation" and result.sweep and result.scores:
            measure, value = next(iter(result.scores.items()))
            merit = -value if measure in lower_is_better else value
            if result.sweep not in best or merit > best[result.sweep][0]:
                best[result.sweep] = (merit, result.name)
    return {name for _, name in best.values()}


def write_summary(folder: Path, scores: dict[str, float], **more: object) -> None:
    """What a task's scoring step leaves for the tables and the report.

    `more` has `topic_scores` of the main measure, `topics` as text by id, and `warnings`.
    """
    import platform
    from importlib.metadata import version

    packages = ("shotdex", "av", "numpy", "opencv-python-headless", "openvino", "snakemake")
    versions = {"python": platform.python_version()} | {name: version(name) for name in packages}
    summary = {"scores": list(scores.items()), "versions": versions, **more}
    write_json(folder / SCORES_FILE, summary, compact=True)
