"""Ad-hoc search: rank a split's items for each topic."""

from shotdex.errors import UserError
from shotdex.evaluation.runs import match_topics
from shotdex.experiments.collection import Collection, once
from shotdex.experiments.rankings import evaluate_ranking, qrels_file, ranking_files, ranking_hits
from shotdex.experiments.results import Result
from shotdex.experiments.settings import Questions
from shotdex.experiments.task import Problem
from shotdex.inputs.judgments import read_captions, read_judgments
from shotdex.inputs.topics import Topic, read_topics
from shotdex.methods.given import given
from shotdex.search.queries import topics_as_json

evaluate = evaluate_ranking
hits = ranking_hits
truth_file = qrels_file


def splits(collection: Collection) -> list[str]:
    settings = collection.settings
    if not (settings.topics or settings.captions):
        return []
    if isinstance(settings.validation, Questions):
        return ["test", "validation"]
    return [split for split in ("test", "validation") if split in collection.splits]


@once
def pose(collection: Collection, split: str) -> Problem:
    settings: Questions = collection.settings
    ranked = split
    if split == "validation" and isinstance(collection.settings.validation, Questions):
        settings, ranked = collection.settings.validation, "test"

    if settings.captions and not (settings.topics or settings.judgments):
        topics, judgments = read_captions(collection.path(settings.captions))
        rows = collection.rows(judgments)
        # A caption is only asked of the split that holds its file.
        files = set(collection.splits[ranked])
        asked = {row["topic"] for row in rows if row["file"] in files}
        topics = [topic for topic in topics if topic.id in asked]
    elif settings.topics and not settings.captions:
        examples = collection.path(settings.examples) if settings.examples else None
        topics = read_topics(collection.path(settings.topics), examples)
        judged = settings.judgments
        rows = collection.rows(read_judgments(collection.path(judged))) if judged else []
    else:
        raise UserError(f"collection {collection.name}: give either topics or captions")

    development = _development(topics, rows, set(collection.splits["test"]))
    supplied = {"judgments": given(development)} if development else {}
    return Problem(ranked, given(topics_as_json(topics)), given(rows), supplied=supplied)


def run_files(result: Result) -> dict[str, str]:
    return ranking_files(result, "adhoc")


def _development(topics: list[Topic], judgments: list[dict], tested: set[str]) -> list[dict]:
    """The judgments that a method may learn from: those of relevance, outside the test split."""
    ids = match_topics([topic.id for topic in topics], {row["topic"] for row in judgments})
    asked = {new: old for old, new in ids.items()}
    return [
        row | {"topic": asked[row["topic"]]}
        for row in judgments
        if row["topic"] in asked and row["file"] not in tested and row["relevance"] > 0
    ]
