"""The finished runs, as the planner listed them in results/plan.json."""

import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from shotdex.library.artifacts import Artifact
from shotdex.library.library import Library
from shotdex.library.stages import MODEL, TEXT_MODEL
from shotdex.methods.steps import Input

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
        models = [
            Input(a, self.evaluation.locate).load()
            for a in made_from
            if a.stage in (MODEL, TEXT_MODEL)
        ]
        return {
            "method": self.method,
            "settings": self.parameters,
            "models": {model["name"]: model["revision"] for model in models},
            "stages": {artifact.stage.name: artifact.stage.version for artifact in made_from},
            "versions": self.summary["versions"],
        }


def read_results(plan: Path) -> list[Result]:
    @cache
    def library(collection: str) -> Library:
        return Library(plan.parent / collection / "library")

    def finished(collection: str, folder: str) -> Input:
        return Input(Artifact.load(library(collection).store, folder), library(collection).path)

    results = []
    for entry in json.loads(plan.read_text()):
        evaluation = finished(entry["collection"], entry["evaluation"])
        figures = [finished(entry["collection"], folder) for folder in entry["figures"]]
        results.append(Result(**entry | {"evaluation": evaluation, "figures": figures}))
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

    from shotdex.storage import write_json

    packages = ("shotdex", "av", "numpy", "opencv-python-headless", "openvino", "snakemake")
    versions = {"python": platform.python_version()} | {name: version(name) for name in packages}
    summary = {"scores": list(scores.items()), "versions": versions, **more}
    write_json(folder / SCORES_FILE, summary, compact=True)
