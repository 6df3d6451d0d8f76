"""Write what a researcher takes away: the table of scores, the run files and the report."""

import csv
import json
import mimetypes
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from shotdex.errors import UserError
from shotdex.evaluation.report.content import Picture, RunResult, Section, Table
from shotdex.experiments.results import Result, by_section, chosen_runs, read_results
from shotdex.experiments.sweeps import flatten
from shotdex.experiments.task import load_task
from shotdex.methods.notes import read_table
from shotdex.storage import atomic
from shotdex.terminal import note

_COLUMNS = ("collection", "task", "run", "part", "measure", "value", "chosen", "smoke_test")
_MOST_ROWS = 100


def write_scores(plan: Path, path: Path) -> None:
    results = read_results(plan)
    swept = list(dict.fromkeys(key for result in results for key in result.swept))
    with atomic(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow([*_COLUMNS, *(f"parameter.{k}" if k in _COLUMNS else k for k in swept)])
        for (collection, task), section in by_section(results).items():
            chosen = chosen_runs(section, _lower_is_better(task))
            for result in section:
                start = (collection, task, result.name, result.part)
                end = (result.name in chosen, result.smoke_test, *map(result.swept.get, swept))
                writer.writerows((*start, m, f"{v:.6f}", *end) for m, v in result.scores.items())
                for warning in result.summary["warnings"]:
                    note(f"{collection}, {result.name}, {result.part}: {warning}")
    _drop_other_run_files(path.with_name("runs"), results)


def _drop_other_run_files(folder: Path, results: list[Result]) -> None:
    """Ours are known by their provenance, so that what a user put beside them stays."""
    kept = {folder / r.collection / r.task / f"{r.name}.json" for r in results}
    for provenance in set(folder.glob("*/*/*.json")) - kept:
        if b'"stages"' in provenance.read_bytes():
            for suffix in (".txt", ".xml", ".assigned.txt", ".scores", ".json"):
                provenance.with_suffix(suffix).unlink(missing_ok=True)
            if not any(path.parent == provenance.parent for path in kept):
                provenance.with_name("all.truth").unlink(missing_ok=True)


def write_run_files(plan: Path, first: Path) -> None:
    """Of the run whose `<collection>/<task>/<run>.txt` that is, on the test split."""
    [result] = _tested(plan, f"{'/'.join(first.parts[-3:]).removesuffix('.txt')}/")
    provenance = json.dumps(result.provenance, indent=1) + "\n"
    for suffix, text in (load_task(result.task).run_files(result) | {".json": provenance}).items():
        _write_text(first.with_name(result.name + suffix), text)


def write_truth(plan: Path, path: Path) -> None:
    """No setting moves a shot's boundaries, so all runs of a task are scored on the same."""
    result = _tested(plan, f"{'/'.join(path.parts[-3:-1])}/")[0]
    _write_text(path, load_task(result.task).truth_file(result))


def publish(write: Callable[[Path, Path], None]) -> None:
    """A script's work. Its arguments are results/plan.json and its first output."""
    try:
        write(*map(Path, sys.argv[1:3]))
    except UserError as error:
        sys.exit(str(error))


def _tested(plan: Path, place: str) -> list[Result]:
    return [result for result in read_results(plan, place) if result.part == "test"]


def _write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(text.encode(errors="replace"))


def write_report(plan: Path, path: Path) -> None:
    from shotdex.evaluation.report.page import render_report

    sections = by_section(read_results(plan)).items()
    _write_text(path, render_report([_section(*key, section) for key, section in sections]))


def _section(collection: str, task_name: str, results: list[Result]) -> Section:
    from shotdex.evaluation.report.page import shown_topics

    task, lower_is_better = load_task(task_name), _lower_is_better(task_name)
    tested = [result for result in results if result.part == "test"]
    validated = {r.name: next(iter(r.scores.values()), None) for r in results if r.part != "test"}
    chosen = chosen_runs(results, lower_is_better)
    topics = tested[0].summary["topics"]
    shown = list(shown_topics(topics))
    runs = [
        RunResult(
            result.name,
            result.scores,
            result.summary["topic_scores"],
            result.swept,
            result.sweep,
            result.name in chosen,
            validated.get(result.name),
            task.hits(result, shown) if hasattr(task, "hits") else {},
            result.summary["warnings"],
            flatten(result.provenance),
        )
        for result in tested
    ]
    extras = [*(task.extras(tested) if hasattr(task, "extras") else ()), *_figures(tested)]
    measures, smoke_test = list(tested[0].scores) or ["no scores"], tested[0].smoke_test
    return Section(
        collection, task_name, measures, runs, lower_is_better, topics, smoke_test, extras
    )


def _figures(results: list[Result]) -> Iterator[Picture | Table]:
    """Of a sweep, only its first run's."""
    for result in {r.sweep or r.name: r for r in reversed(results)}.values():
        for path in sorted(path for folder in result.figures for path in folder.path.iterdir()):
            if (kind := mimetypes.guess_type(path.name)[0] or "").startswith("image/"):
                beside = path.with_suffix(".txt")
                caption = beside.read_text(encoding="utf-8") if beside.exists() else ""
                yield Picture(f"{result.name}: {path.stem}", path.read_bytes(), kind, caption)
            elif path.suffix == ".tsv":
                columns, *rows = read_table(path)
                caption = f"All {len(rows)} rows are in {os.path.relpath(path)}."
                cut = len(rows) > _MOST_ROWS
                yield Table(
                    f"{result.name}: {path.stem}", columns, rows[:_MOST_ROWS], caption * cut
                )


def _lower_is_better(task: str) -> frozenset[str]:
    return frozenset(getattr(load_task(task), "LOWER_IS_BETTER", ()))
