"""Ad-hoc search: rank a part's items for each topic."""

from shotdex.errors import UserError
from shotdex.evaluation.runs import match_topics
from shotdex.experiments.collection import Collection
from shotdex.experiments.rankings import evaluate_ranking, qrels_file, ranking_files, ranking_hits
from shotdex.experiments.results import Result
from shotdex.experiments.settings import Questions
from shotdex.inputs.judgments import read_captions, read_judgments
from shotdex.inputs.topics import read_topics
from shotdex.methods.given import given
from shotdex.methods.run import Run
from shotdex.search.queries import topics_as_json
from shotdex.store.artifacts import Artifact

hits = ranking_hits
truth_file = qrels_file


def parts(collection: Collection) -> dict[str, str]:
    settings = collection.settings
    if not (settings.topics or settings.captions):
        return {}
    if isinstance(settings.validation, Questions):
        return {"test": "test", "validation": "test"}
    return {part: part for part in ("test", "validation") if part in collection.parts}


def queries(collection: Collection, part: str) -> Artifact:
    return _questions(collection, part)[0]


def supplied(collection: Collection, part: str) -> dict[str, Artifact]:
    """The judgments that a method may learn from: those of relevance, outside the test split."""

    def development() -> dict[str, Artifact]:
        topics, judgments = (
            asked.value[0] for asked in _questions(collection, part) if asked.value
        )
        ids = match_topics([topic["id"] for topic in topics], {row["topic"] for row in judgments})
        asked, tested = {new: old for old, new in ids.items()}, set(collection.parts["test"])
        rows = [
            row | {"topic": asked[row["topic"]]}
            for row in judgments
            if row["topic"] in asked and row["file"] not in tested and row["relevance"] > 0
        ]
        return {"judgments": given(rows)} if rows else {}

    return collection.once(("development judgments", part), development)


def evaluate(collection: Collection, part: str, run: Run, answer: Artifact) -> Artifact:
    return evaluate_ranking(collection, run, answer, _questions(collection, part)[1])


def run_files(result: Result) -> dict[str, str]:
    return ranking_files(result, "adhoc")


def _questions(collection: Collection, part: str) -> tuple[Artifact, Artifact]:
    """The topics and judgments of a part."""
    settings: Questions = collection.settings
    if part == "validation" and isinstance(collection.settings.validation, Questions):
        settings = collection.settings.validation

    def read() -> tuple[Artifact, Artifact]:
        if settings.captions and not (settings.topics or settings.judgments):
            topics, judgments = read_captions(collection.path(settings.captions))
            # A caption is only asked of the part that holds its file.
            files = set(collection.parts[parts(collection)[part]])
            asked = {row["topic"] for row in collection.rows(judgments) if row["file"] in files}
            topics = [topic for topic in topics if topic.id in asked]
        elif settings.topics and not settings.captions:
            examples = collection.path(settings.examples) if settings.examples else None
            topics = read_topics(collection.path(settings.topics), examples)
            judged = settings.judgments
            judgments = read_judgments(collection.path(judged)) if judged else []
        else:
            raise UserError(f"collection {collection.name}: give either topics or captions")
        return given(topics_as_json(topics)), given(collection.rows(judgments))

    return collection.once(("search", part), read)
