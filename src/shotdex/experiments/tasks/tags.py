"""Semantic indexing: rank a split's items for each concept."""

from collections.abc import Iterator
from itertools import permutations

from shotdex.errors import UserError
from shotdex.evaluation.report.content import Table
from shotdex.experiments.collection import Collection, once
from shotdex.experiments.rankings import evaluate_ranking, qrels_file, ranking_files, ranking_hits
from shotdex.experiments.results import Result
from shotdex.experiments.task import Problem
from shotdex.inputs.labels import read_labels
from shotdex.inputs.names import read_names
from shotdex.inputs.ontology import concept_key
from shotdex.inputs.tables import YES_OR_NO
from shotdex.methods.given import given
from shotdex.methods.members import members_of
from shotdex.store.artifacts import Artifact
from shotdex.tags.labelling import labelled_concepts, without_positives
from shotdex.tags.method import concepts_as_json
from shotdex.terminal import note

evaluate = evaluate_ranking
hits = ranking_hits
truth_file = qrels_file


def splits(collection: Collection) -> list[str]:
    if not (collection.settings.labels or collection.settings.concepts):
        return []
    return [split for split in ("test", "validation") if split in collection.splits]


@once
def pose(collection: Collection, split: str) -> Problem:
    """Once settings are chosen, the validation split is training data like any other."""
    members = {}
    if split == "test" and {"train", "validation"} <= collection.splits.keys():
        whole = collection.settings.unit == "video"
        everyone = members_of(collection.library, collection.files, whole)
        names = sorted(collection.splits["train"] + collection.splits["validation"])
        members["train"] = given([everyone[name] for name in names])
    return Problem(split, *_questions(collection), members)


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


@once
def _questions(collection: Collection) -> tuple[Artifact, Artifact]:
    """The concepts, and the labels as judgments of them."""
    settings = collection.settings
    labels = read_labels(collection.path(settings.labels)) if settings.labels else []
    concepts = labelled_concepts(labels)
    if settings.concepts:
        concepts = read_names(collection.path(settings.concepts))
    if not concepts:
        raise UserError(f"collection {collection.name}: {settings.labels} has no positive label")
    if labels and (lacking := without_positives(concepts, labelled_concepts(labels))):
        note(f"collection {collection.name}: {lacking}: ranked, but not scored")
    asked = concepts_as_json(concepts)
    ids = {concept_key(query["text"]): query["id"] for query in asked}
    judgments = [
        {key: row[key] for key in ("file", "shot", "start", "end")}
        | {"topic": topic, "relevance": YES_OR_NO[row["judgment"]]}
        for row in collection.rows(labels)
        if (topic := ids.get(concept_key(row["concept"])))
    ]
    return given(asked), given(judgments)
