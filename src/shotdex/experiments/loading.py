"""Load any artifact of a finished run by its name, with what its axes count."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shotdex.errors import UserError
from shotdex.experiments.results import Result, read_results
from shotdex.methods.loading import load_module, load_step
from shotdex.methods.part import Item, Part
from shotdex.methods.steps import ITEMS
from shotdex.store.artifacts import CODE, RECIPE, Artifact
from shotdex.store.jobs import Input


@dataclass(frozen=True)
class LoadedArtifact:
    """`values` is an array, a JSON value, or a mapping of them; a database is given as its path.

    `axes` says what each dimension of the arrays counts. `items` has a row for each place on the
    axis of keyframes, items or examples, and `topics` an id for each place on the axis of topics.
    """

    values: Any
    axes: tuple[str, ...]
    items: pd.DataFrame | None
    topics: list[str] | None
    path: Path


def load_artifact(
    results: str | Path, collection: str, run: str, name: str, split: str = "test"
) -> LoadedArtifact:
    """`name` is the artifact's folder in `results/<collection>/library/artifacts`, or its rule."""
    result = _find_run(Path(results), collection, run, split)
    tops = [made.artifact for made in (*result.figures, result.evaluation)]
    made_from = list({f: a for top in tops for f, a in top.upstream().items()}.values())
    part = ranked = _split_items(made_from, ("part",))
    if split == "train" and not (part := _split_items(made_from, ("train", "train_part"))):
        raise UserError(f"run {run} has no training split")
    source = Input(_find_artifact(made_from, name, part), result.evaluation.locate)
    stage, code = source.artifact.stage, source.artifact.settings.get(CODE, ())
    if len(code) > 2 and Path(code[0]).exists():  # a user's step, which declares its axes
        stage = load_step(source.path.parent)
    if stage.scope != "batch":
        asked, part = part, _items_behind(source.artifact, ranked)
        if split == "train" and part and asked and part.folder != asked.folder:
            raise UserError(f"run {run} does not make {name} for the training split")
    items = Part(Input(part, source.locate)) if part else None
    path, axes = source.path.parent if stage.scope == "batch" else source.path, stage.axes
    if stage.scope == "batch" and stage.suffix == ".npy" and items:
        axes, values = axes or ("keyframe",), items.features(source)
    else:
        values = _read(path)
    rows = pd.DataFrame({"id": values["ids"]}) if "example" in axes else _rows(items, axes)
    if isinstance(values, np.ndarray) and rows is not None and len(rows) not in values.shape:
        raise UserError(
            f"{name} has the shape {values.shape}, which its axes {axes} do not explain"
        )
    has_topics = "topic" in axes and "queries" in result.evaluation.artifact.inputs
    topics = [t["id"] for t in result.evaluation.source("queries").load()] if has_topics else None
    return LoadedArtifact(values, axes, rows, topics, path)


def _find_run(results: Path, collection: str, run: str, split: str) -> Result:
    if not (plan := results / "plan.json").exists():
        raise UserError(f"{results} is not the results folder of a run: it has no {plan.name}")
    if split not in ("train", "validation", "test"):
        raise UserError(f"there is no split {split!r}; choose from train, validation, test")
    ranked = "test" if split == "train" else split
    places = {(e["collection"], e["name"]): e for e in json.loads(plan.read_text())}
    if not (entry := places.get((collection, run))):
        known = ", ".join(map("/".join, places))
        raise UserError(f"there is no run {collection}/{run}; choose from {known}")
    if not entry["method"].endswith(".py"):
        load_module(entry["method"])  # its steps declare their axes
    for result in read_results(plan, f"{collection}/{entry['task']}/{run}/"):
        if result.part == ranked:
            return result
    raise UserError(f"run {run} has no {split} split; only the runs of a sweep are validated")


def _split_items(made_from: list[Artifact], names: tuple[str, ...]) -> Artifact | None:
    """The split that the latest of these steps takes as an input of such a name."""
    inputs = (a.inputs[name] for a in reversed(made_from) for name in names if name in a.inputs)
    return next((source for source in inputs if source.stage.name == ITEMS), None)


def _items_behind(artifact: Artifact, ranked: Artifact | None) -> Artifact | None:
    """The split that a step takes, or else that its inputs took. Of several, the ranked one."""
    for sources in (artifact.inputs.values(), artifact.upstream().values()):
        if splits := {each.folder: each for each in sources if each.stage.name == ITEMS}:
            only = next(iter(splits.values())) if len(splits) == 1 else None
            return only or (ranked and splits.get(ranked.folder))
    return None


def _find_artifact(made_from: list[Artifact], name: str, part: Artifact | None) -> Artifact:
    named = [
        artifact
        for artifact in made_from
        if name in (artifact.stage.name, artifact.folder)
        or name == getattr(artifact.stage.function, "__name__", None)
    ]
    if not named:
        known = ", ".join(dict.fromkeys(artifact.stage.name for artifact in made_from))
        raise UserError(f"that run has no artifact {name!r}; choose from {known}")
    fitting = [a for a in named if part and a.inputs.get("part", a).folder == part.folder] or named
    if len(fitting) > 1:
        raise UserError(f"that run has several; name one of {', '.join(a.folder for a in fitting)}")
    return fitting[0]


def _read(path: Path) -> Any:
    if not path.exists():
        raise UserError(f"{path} has not been built; run the workflow first")
    if path.is_dir():
        return {f.name: _read(f) for f in sorted(path.glob("[!.]*")) if f.name != RECIPE}
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            return dict(arrays)
    if path.suffix == ".npy":
        return np.load(path, mmap_mode="r")
    return json.loads(path.read_bytes()) if path.suffix == ".json" else path


def _rows(part: Part | None, axes: tuple[str, ...]) -> pd.DataFrame | None:
    if not part:
        return None
    items = pd.DataFrame(part.items, columns=Item._fields)
    if "keyframe" in axes:
        return items.iloc[part.item_of].assign(time=part.times).reset_index(drop=True)
    if "pictured item" in axes:
        return items.iloc[np.unique(part.item_of)].reset_index(drop=True)
    return items if "item" in axes else None
