"""Semantic indexing: rank a part's items for each concept."""

from collections.abc import Iterator
from itertools import permutations

from shotdex.errors import UserError
from shotdex.evaluation.report.content import Table
from shotdex.experiments.collection import Collection
from shotdex.experiments.rankings import evaluate_ranking, qrels_file, ranking_files, ranking_hits
from shotdex.experiments.results import Result
from shotdex.inputs.labels import read_labels
from shotdex.inputs.names import read_names
from shotdex.inputs.ontology import concept_key
from shotdex.methods.given import given
from shotdex.methods.members import members_of
from shotdex.methods.run import Run
from shotdex.store.artifacts import Artifact
from shotdex.tags.labelling import labelled_concepts, without_positives
from shotdex.tags.method import concepts_as_json
from shotdex.terminal import note

hits = ranking_hits
truth_file = qrels_file

_RELEVANCE = {"positive": 1, "negative": 0, "skip": -1}


def parts(collection: Collection) -> dict[str, str]:
    if not (collection.settings.labels or collection.settings.concepts):
        return {}
    return {part: part for part in ("test", "validation") if part in collection.parts}


def own_parts(collection: Collection, part: str) -> dict[str, Artifact]:
    """Once settings are chosen, the validation part is training data like any other."""
    if part != "test" or not {"train", "validation"} <= collection.parts.keys():
        return {}

    def joined() -> dict[str, Artifact]:
        whole = collection.settings.unit == "video"
        everyone = members_of(collection.library, collection.files, whole)
        names = sorted(collection.parts["train"] + collection.parts["validation"])
        return {"train": given([everyone[name] for name in names])}

    return collection.once("tags training", joined)


def queries(collection: Collection, part: str) -> Artifact:
    return _questions(collection)[0]


def evaluate(collection: Collection, part: str, run: Run, answer: Artifact) -> Artifact:
    return evaluate_ranking(collection, run, answer, _questions(collection)[1])


def run_files(result: Result) -> dict[str, str]:
    return ranking_files(result, "indexing")


def extras(results: list[Result]) -> Iterator[Table]:
    """Each pair of runs that differ in one switch alone."""
    rows = []
    for on, off in permutations((result for result in results if result.scores), 2):
        if on.method == off.method:
            differing = [k for k, value in on.parameters.items() if off.parameters[k] != value]
            if len(differing) == 1 and on.parameters[differing[0]] is True:
                with_it, without = (next(iter(r.scores.values())) for r in (on, off))
                rows.append((differing[0], on.name, with_it, off.name, without, with_it - without))
    if rows:
        measure = next(iter(results[0].scores))
        columns = ["switch", "on", measure, "off", f"{measure} without", "gain"]
        yield Table("What each switch is worth", columns, rows)


def _questions(collection: Collection) -> tuple[Artifact, Artifact]:
    """The concepts, and the labels as judgments of them."""
    settings = collection.settings

    def read() -> tuple[Artifact, Artifact]:
        labels = read_labels(collection.path(settings.labels)) if settings.labels else []
        concepts = labelled_concepts(labels)
        if settings.concepts:
            concepts = read_names(collection.path(settings.concepts))
        if not concepts:
            raise UserError(
                f"collection {collection.name}: {settings.labels} has no positive label"
            )
        if labels and (lacking := without_positives(concepts, labelled_concepts(labels))):
            note(f"collection {collection.name}: {lacking}: ranked, but not scored")
        asked = concepts_as_json(concepts)
        ids = {concept_key(query["text"]): query["id"] for query in asked}
        judgments = [
            {key: row[key] for key in ("file", "shot", "start", "end")}
            | {"topic": topic, "relevance": _RELEVANCE[row["judgment"]]}
            for row in collection.rows(labels)
            if (topic := ids.get(concept_key(row["concept"])))
        ]
        return given(asked), given(judgments)

    return collection.once("tags", read)
