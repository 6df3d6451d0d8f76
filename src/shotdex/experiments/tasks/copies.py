"""Copy detection: say which stretch of which reference each query shows, if any."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from shotdex.copies.method import CopyRunSettings, read_matches
from shotdex.errors import UserError
from shotdex.evaluation.copy_plots import ScoredRun, comparisons, det_curves
from shotdex.evaluation.copy_runs import ccd_run, truth_table
from shotdex.evaluation.copy_scores import (
    COSTS,
    PROFILES,
    Outcome,
    Query,
    Source,
    Verdict,
    beta,
    overall,
)
from shotdex.evaluation.report.content import Picture, Table
from shotdex.experiments.collection import Collection, once
from shotdex.experiments.copy_generation import generated_queries
from shotdex.experiments.copy_given import given_queries
from shotdex.experiments.copy_references import split_footage
from shotdex.experiments.copy_settings import CopyQuestions
from shotdex.experiments.results import Result, write_summary
from shotdex.experiments.task import Problem
from shotdex.methods.given import given
from shotdex.methods.members import members_of
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

LOWER_IS_BETTER = frozenset([*COSTS, "missed", "false-alarms"])


def splits(collection: Collection) -> list[str]:
    settings = collection.settings.copies
    if settings is None:
        return []
    posed = ("test",) if settings.queries else ("test", "validation")
    return [split for split in posed if split in collection.splits]


@once
def pose(collection: Collection, split: str) -> Problem:
    """Only the split's references are ranked."""
    settings, files = _settings(collection), collection.files
    if settings.queries and settings.truth:
        distinct = {files[name]: name for name in reversed(collection.splits[split])}
        folder, table = collection.path(settings.queries), collection.path(settings.truth)
        queries, truth = given_queries(collection, folder, table, distinct)
        references = {name: files[name] for name in sorted(distinct.values())}
    else:
        references, unrelated = (
            {name: files[name] for name in side}
            for side in split_footage(collection, split, settings)
        )
        footage = given({"references": references, "unrelated": unrelated})
        queries, truth = generated_queries(footage, settings)
    members = members_of(collection.library, references, whole=False)
    ranked = f"{split} references"
    return Problem(ranked, queries, truth, {ranked: given(list(members.values()))})


def evaluate(collection: Collection, run: Run, answer: Artifact, truth: Artifact) -> Artifact:
    costs = _settings(collection).costs
    return score_copies(
        answer=answer,
        truth=truth,
        references=run.members[run.part_name],
        threshold=_submission(run.parameters.model_dump()).threshold,
        betas={
            name: beta(getattr(costs, name), costs.miss, costs.target_rate) for name in PROFILES
        },
        measure=collection.settings.measure,
    )


@step("", name="copy_scores")
def score_copies(
    job: Job,
    answer: Input,
    truth: Input,
    references: Input,
    threshold: float,
    betas: dict[str, float],
    measure: str | None,
) -> None:
    matches, warnings, infos = read_matches(answer), [], job.library.catalogue.infos()
    seconds = {file: infos[video].duration for file, video, *_ in references.load()}
    asked, grouped = _truth(truth), defaultdict(list)
    for query in asked:
        grouped[query.transformation].append(query)
    hours = sum(seconds.values()) / 3600
    outcomes = {name: Outcome.of(group, matches, hours) for name, group in grouped.items()}
    if timeless := [name for name, outcome in outcomes.items() if not outcome.exposure]:
        raise UserError(f"false alarms count by the hour, but {timeless[0]!r} has only stills")

    ids = {query.id for query in asked}
    for problem, names in {
        "queries missing from the run": ids - matches.keys(),
        "unknown queries in the run": matches.keys() - ids,
        "files that are no reference": {m.file for ms in matches.values() for m in ms} - {*seconds},
    }.items():
        if names:
            warnings.append(f"{problem} ({len(names)}): {', '.join(sorted(names)[:10])}")
    scores = overall(list(outcomes.values()), threshold, betas)
    main = measure if measure in scores else COSTS[0]
    if measure not in (None, main):
        warnings.append(f"{main} ranks the runs, as {measure!r} is none of {', '.join(scores)}")
    measures = {name: outcome.measures(threshold, betas) for name, outcome in outcomes.items()}
    write_summary(
        job.output,
        {str(main): 0.0} | scores | {f"beta-{name}": value for name, value in betas.items()},
        topic_scores={name: values[str(main)] for name, values in measures.items()},
        topics=dict.fromkeys(outcomes, ""),
        warnings=answer.load().get("warnings", []) + warnings,
        measures=measures,
        outcomes={name: vars(outcome) for name, outcome in outcomes.items()},
    )


def run_files(result: Result) -> dict[str, str]:
    submission, source = _submission(result.parameters), result.evaluation.source
    found = read_matches(source("answer"))
    matches = {query.id: found.get(query.id, []) for query in _truth(source("truth"))}
    lines = [
        f"{measure}\t{name}\t{value:.6f}\n"
        for name, values in [*result.summary["measures"].items(), ("all", result.scores)]
        for measure, value in values.items()
    ]
    run = ccd_run(result.name, submission.profile, submission.threshold, matches, result.xml)
    return {".txt": run, ".scores": "".join(lines)}


def truth_file(result: Result) -> str:
    return truth_table(_truth(result.evaluation.source("truth")))


def extras(results: list[Result]) -> Iterator[Table | Picture]:
    main = next(iter(results[0].scores))
    sign = 1 if main in LOWER_IS_BETTER else -1
    runs = list(map(_scored, sorted(results, key=lambda result: sign * result.scores[main])))
    best, scores = runs[0], results[0].scores
    columns = list(next(iter(best.measures.values())))
    rows = [
        (name, best.outcomes[name].copies, *values.values(), f"{cost:,.0f}")
        for name, values in best.measures.items()
        for cost in [scores["beta-balanced"] / best.outcomes[name].exposure]
    ]
    betas = " and ".join(f"{scores[f'beta-{name}']:,g} ({name})" for name in PROFILES)
    yield Table(
        f"{best.name} by transformation",
        ["transformation", "copies", *columns, "one false alarm, balanced"],
        rows,
        f"NDCR is the share missed, plus beta times the false alarms for each reference hour and "
        f"query hour; beta is {betas}. The last column is what a single false alarm adds here.",
    )
    yield det_curves(runs)
    yield from comparisons(runs)


def _settings(collection: Collection) -> CopyQuestions:
    return collection.settings.copies or CopyQuestions()


def _submission(parameters: dict[str, Any]) -> CopyRunSettings:
    """A researcher's method need not declare a threshold and a profile."""
    return CopyRunSettings.check(
        {k: parameters[k] for k in {"threshold", "profile"} & {*parameters}}
    )


def _truth(truth: Input) -> list[Query]:
    return [Query._make([*head, list(map(Source._make, rows))]) for *head, rows in truth.load()]


def _scored(result: Result) -> ScoredRun:
    submission = _submission(result.parameters)
    outcomes = {
        name: Outcome(**stored | {"verdicts": list(map(Verdict._make, stored["verdicts"]))})
        for name, stored in result.summary["outcomes"].items()
    }
    measures = result.summary["measures"]
    return ScoredRun(result.name, submission.profile, submission.threshold, outcomes, measures)
