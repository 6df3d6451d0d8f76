"""Write what a researcher takes away: the table of scores, the run files and the report."""

import csv
import mimetypes
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from shotdex.evaluation.report.content import Picture, RunResult, Section, Table
from shotdex.experiments.results import Result, by_section, chosen_runs
from shotdex.experiments.sweeps import flatten
from shotdex.experiments.task import load_task
from shotdex.methods.notes import read_table
from shotdex.storage import atomic, write_json

_COLUMNS = ("collection", "task", "run", "part", "measure", "value", "chosen", "smoke_test")
_MOST_ROWS = 100


def write_scores(results: list[Result], path: Path) -> None:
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
                    print(f"{collection}, {result.name}, {result.part}: {warning}", file=sys.stderr)


def write_run_files(results: list[Result], folder: Path) -> None:
    """For the test part: `<collection>/<task>/<run>.*`, beside the truth they were scored on."""
    with atomic(folder) as scratch:
        for (collection, task_name), section in by_section(results).items():
            task, tested = load_task(task_name), [r for r in section if r.part == "test"]
            place = scratch / collection / task_name
            place.mkdir(parents=True)
            truths = [task.truth_file(result) for result in tested]
            # Runs that cut the videos into other shots are judged on other items.
            shared = len(set(truths)) == 1
            for result, truth in zip(tested, truths, strict=True):
                files = task.run_files(result) | ({} if shared else {".truth": truth})
                for suffix, text in files.items():
                    (place / f"{result.name}{suffix}").write_bytes(text.encode(errors="replace"))
                write_json(place / f"{result.name}.json", result.provenance)
            if shared:
                (place / "all.truth").write_bytes(truths[0].encode(errors="replace"))


def write_report(results: list[Result], path: Path) -> None:
    from shotdex.evaluation.report.page import render_report

    page = render_report([_section(*key, section) for key, section in by_section(results).items()])
    with atomic(path) as scratch:
        scratch.write_bytes(page.encode(errors="replace"))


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
                note = path.with_suffix(".txt")
                caption = note.read_text(encoding="utf-8") if note.exists() else ""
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
