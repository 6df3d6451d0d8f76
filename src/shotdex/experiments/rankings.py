"""What tasks share whose answer is a ranking of items for each topic: scoring, files and hits."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from shotdex.errors import UserError
from shotdex.evaluation.report.content import Hit
from shotdex.evaluation.run_xml import MOST_ITEMS, run_xml
from shotdex.evaluation.runs import Run, qrels_text, ranked_shots, run_text, with_judged_ids
from shotdex.evaluation.scoring import mean, run_warnings, score_run
from shotdex.experiments.collection import Collection
from shotdex.experiments.results import Result, write_summary
from shotdex.inputs.judgments import Judgment, pool_judgments
from shotdex.inputs.trec import Qrels
from shotdex.methods.part import Part
from shotdex.methods.run import Run as PlannedMethod
from shotdex.methods.steps import step
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

_CUTOFFS = (1, 5, 10, 100)
_SHOWN = ("AP", "RR", "P@10", "R@1", "R@5", "R@10")
_HITS_KEPT = 10
_THUMBNAILS: dict[Path, Callable[[str], bytes | None]] = {}


@step(".json", name="qrels")
def pool_split_judgments(
    job: Job, judgments: Input, part: Input, **other_parts: Input
) -> dict[str, Any]:
    """The qrels of one part. A judged shot that no part has stays in, as NIST would count it."""
    items = Part(part)
    elsewhere = {item.id for other in other_parts.values() for item in Part(other).items}
    lacking = set()

    def shots_of(judgment: Judgment) -> list[str]:
        found = items.locate(judgment.file, judgment.shot, judgment.start, judgment.end)
        if found or judgment.file or judgment.shot in elsewhere:
            return [items.items[number].id for number in found]
        lacking.add(str(judgment.shot))
        return [str(judgment.shot)]

    qrels = pool_judgments((Judgment(**row) for row in judgments.load()), shots_of)
    # A topic whose answers all lie in other parts cannot be scored in this one.
    qrels = {t: shots for t, shots in qrels.items() if any(r > 0 for _, r in shots.values())}
    some = ", ".join(sorted(lacking)[:10])
    warning = f"judged shot ids that the collection lacks ({len(lacking)}): {some}"
    return {"qrels": qrels, "warnings": [warning] if lacking else []}


@step("", name="ranking_scores")
def score_rankings(
    job: Job,
    answer: Input,
    pooled: Input,
    part: Input,
    queries: Input,
    depth: int,
    measure: str | None,
) -> None:
    run, qrels = answered_run(answer), _qrels(pooled)
    texts = {query["id"]: query["text"] for query in queries.load()}
    texts = dict(with_judged_ids(texts, qrels))
    scored = {
        topic: ranking for topic, ranking in with_judged_ids(run, qrels).items() if topic in qrels
    }
    by_topic = score_run(scored, qrels, depth, _CUTOFFS, complete=True)
    sampled = any(relevance < 0 for shots in qrels.values() for _, relevance in shots.values())
    main = measure or ("infAP" if sampled else "AP")
    if by_topic and main not in by_topic:
        raise UserError(f"there is no measure {main!r}; choose from {', '.join(by_topic)}")
    measures = dict.fromkeys([main, *["infAP"] * sampled, *_SHOWN]) if by_topic else {}
    warnings = pooled.load()["warnings"] + run_warnings(scored, qrels, Part(part).numbers)
    if not qrels:
        warnings.append("no topic has a relevant item in this part, so there are no scores")
    hits = {
        topic: [(shot, qrels[topic].get(shot, (0, -1))[1]) for shot, _ in ranking[:_HITS_KEPT]]
        for topic, ranking in scored.items()
    }
    write_summary(
        job.output,
        {name: mean(by_topic[name]) for name in measures},
        topic_scores=by_topic.get(main, {}),
        topics={topic: texts.get(topic, "") for topic in qrels},
        warnings=warnings,
        hits=hits,
        # Judgments that list only right answers leave every other item wrong, not unjudged.
        exhaustive=all(r > 0 for shots in qrels.values() for _, r in shots.values()),
    )


def evaluate_ranking(
    collection: Collection, run: PlannedMethod, answer: Artifact, truth: Artifact
) -> Artifact:
    """`run.queries` is a list of mappings with an `id` and a `text`; `answer` a ranking by id."""
    others = {f"{name}_part": run.items_of(name) for name in run.members if name != run.part_name}
    return score_rankings(
        answer=answer,
        pooled=pool_split_judgments(judgments=truth, part=run.part, **others),
        part=run.part,
        queries=run.queries,
        depth=run.parameters.depth,
        measure=collection.settings.measure,
    )


def ranking_files(result: Result, kind: str) -> dict[str, str]:
    """`kind` is the task's XML layout, unless the run names another."""
    attributes = {key: str(value) for key, value in result.xml.items()}
    kind = attributes.pop("kind", kind)
    run = answered_run(result.evaluation.source("answer"))
    qrels = _qrels(result.evaluation.source("pooled"))
    submitted = {topic: ranking[: MOST_ITEMS[kind]] for topic, ranking in run.items()}
    return {
        ".txt": run_text(with_judged_ids(run, qrels), result.name),
        ".xml": run_xml(dict(ranked_shots(submitted)), kind, result.name, attributes),  # type: ignore[arg-type]
    }


def qrels_file(result: Result) -> str:
    return qrels_text(_qrels(result.evaluation.source("pooled")))


def ranking_hits(result: Result, topics: list[str]) -> dict[str, list[Hit]]:
    thumbnail = _thumbnails(result.evaluation.source("part"))
    unjudged = False if result.summary["exhaustive"] else None
    return {
        topic: [
            Hit(thumbnail(shot), shot, relevance > 0 if relevance >= 0 else unjudged)
            for shot, relevance in result.summary["hits"].get(topic, ())
        ]
        for topic in topics
    }


def _thumbnails(source: Input) -> Callable[[str], bytes | None]:
    """A function from an item's id to its middle keyframe, shared by the runs of a part."""
    from shotdex.media import jpeg

    if source.path not in _THUMBNAILS:
        part, keyframes = Part(source), defaultdict(list)
        for number, keyframe in enumerate(part.keyframes):
            keyframes[part.items[keyframe.item].id].append(number)

        def thumbnail(item: str) -> bytes | None:
            numbers = keyframes.get(item)
            return jpeg.thumbnail(part.jpeg(numbers[len(numbers) // 2]), 160) if numbers else None

        _THUMBNAILS[source.path] = cache(thumbnail)
    return _THUMBNAILS[source.path]


def answered_run(answer: Input) -> Run:
    try:
        return {
            topic: [(shot.strip(), float(value)) for shot, value in ranking]
            for topic, ranking in answer.load().items()
        }
    except (AttributeError, TypeError, ValueError):
        wanted = "a list of (item id, score) for each topic id, as `Part.ranking` makes"
        raise UserError(f"step {answer.artifact.stage.name} must return {wanted}") from None


def _qrels(pooled: Input) -> Qrels:
    stored = pooled.load()["qrels"]
    return {topic: {shot: tuple(v) for shot, v in shots.items()} for topic, shots in stored.items()}
