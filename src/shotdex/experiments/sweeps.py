"""Expand the runs of a configuration into one run for each point of their grids."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from types import ModuleType
from typing import Any

import yaml

from shotdex.errors import UserError
from shotdex.experiments.settings import RunEntry
from shotdex.location import workflow_folder
from shotdex.methods.loading import load_module
from shotdex.methods.run import RunSettings

MAX_RUNS = 10_000


@dataclass(frozen=True)
class ExpandedRun:
    """`swept` holds the parameters that vary within `sweep`, by their dotted names."""

    name: str
    entry: RunEntry
    method: ModuleType
    parameters: RunSettings
    sweep: str | None
    swept: dict[str, Any]


@cache
def named_runs() -> dict[str, RunEntry]:
    entries = yaml.safe_load((workflow_folder() / "config" / "runs.yaml").read_text())
    return {name: RunEntry.check(entry, f"runs.{name}") for name, entry in entries.items()}


def expand_runs(entries: Mapping[str, RunEntry], shared: Mapping[str, Any]) -> list[ExpandedRun]:
    """`shared` are library settings that every run starts from."""
    runs = [run for name, entry in entries.items() for run in _expand(name, entry, shared)]
    # Some file systems ignore case, and each run has files of its own name.
    for name, count in Counter(run.name.casefold() for run in runs).items():
        if count > 1:
            raise UserError(f"two runs would be called {name}")
    return runs


def load_method(name: str, entry: RunEntry) -> ModuleType:
    reference = str(_with_base(name, entry).method)
    method = load_module(reference)
    if not all(hasattr(method, attribute) for attribute in ("TASK", "plan")):
        raise UserError(f"runs.{name}: {reference} is no method, as it lacks TASK or plan")
    return method


def _expand(name: str, entry: RunEntry, shared: Mapping[str, Any]) -> Iterator[ExpandedRun]:
    entry, method = _with_base(name, entry), load_method(name, entry)
    model = getattr(method, "Parameters", RunSettings)
    if not (isinstance(model, type) and issubclass(model, RunSettings)):
        raise UserError(f"runs.{name}: write `class Parameters(RunSettings)` in {entry.method}")
    common = flatten(shared) | flatten(entry.model_extra or {})
    named = {f"{name}.{label}": flatten(values) for label, values in entry.combinations.items()}
    grids = {label: common | values for label, values in named.items()} or {name: common}
    varied = [key for key, value in common.items() if isinstance(value, list)]
    varied += [key for values in named.values() for key in values]

    for label, grid in grids.items():
        for point in _points(grid, name):
            parameters = model.check(_nest(grid | point), f"runs.{name}")
            values = flatten(parameters.model_dump(mode="json"))
            ending = ",".join(f"{key}={_in_name(value)}" for key, value in point.items())
            yield ExpandedRun(
                f"{label}@{ending}" if ending else label,
                entry,
                method,
                parameters,
                name if varied or named else None,
                {key: values.get(key) for key in varied},
            )


def _with_base(name: str, entry: RunEntry) -> RunEntry:
    if entry.method and not entry.base:
        return entry
    base = named_runs().get(entry.base or name)
    if base is None:
        known = {run.casefold(): run for run in named_runs()}
        close = get_close_matches((entry.base or name).casefold(), known, 1)
        hint = f"did you mean {known[close[0]]!r}?" if close else ", ".join(named_runs())
        raise UserError(f"runs.{name} needs a `method`, or a `base` from the named runs: {hint}")
    inherited = _with_base(name, base).model_dump(exclude_unset=True)
    own = entry.model_dump(exclude_unset=True, exclude={"base"})
    return RunEntry.check(_nest(flatten(inherited) | flatten(own)), f"runs.{name}")


def _points(grid: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    axes = {key: values for key, values in grid.items() if isinstance(values, list)}
    for key, values in axes.items():
        if not values:
            raise UserError(f"runs.{name}.{key} is an empty list")
    points = list(itertools.islice(itertools.product(*axes.values()), MAX_RUNS + 1))
    if len(points) > MAX_RUNS:
        raise UserError(f"runs.{name} expands past the limit of {MAX_RUNS:,} runs")
    return [dict(zip(axes, point, strict=True)) for point in points]


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"a": {"b": 1}} as {"a.b": 1}."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        is_group = isinstance(value, Mapping) and value
        flat |= flatten(value, f"{prefix}{key}.") if is_group else {f"{prefix}{key}": value}
    return flat


def _nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for dotted, value in flat.items():
        *groups, key = dotted.split(".")
        inner = nested
        for group in groups:
            if not isinstance(inner.get(group), dict):
                inner[group] = {}
            inner = inner[group]
        inner[key] = value
    return nested


def _in_name(value: object) -> str:
    """A run's name is a file name and one field of a run file."""
    return re.sub(r"[^A-Za-z0-9.+-]+", "_", str(value)).strip("_")[-60:]
