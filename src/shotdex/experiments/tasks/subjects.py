"""Subject labels: rank a split's documents for each subject, and assign some."""

from collections import defaultdict
from pathlib import Path

from shotdex.errors import UserError
from shotdex.evaluation.report.content import Table
from shotdex.evaluation.runs import qrels_text, run_text
from shotdex.evaluation.subject_paper import findings_table, paper_table, published_scores
from shotdex.evaluation.subject_scores import as_qrels, subject_scores
from shotdex.experiments.collection import Collection, once
from shotdex.experiments.results import Result, write_summary
from shotdex.experiments.task import Problem
from shotdex.inputs.documents import Document, read_documents
from shotdex.inputs.names import read_names
from shotdex.inputs.trec import field
from shotdex.methods.given import file_reference, given
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.storage import digest
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job
from shotdex.subjects.parts import DOCUMENTS, EXAMPLES, subjects_as_json

_SPLITS = {"": "test", "training": "train"} | {s: s for s in ("train", "validation", "test")}


def splits(collection: Collection) -> list[str]:
    settings = collection.settings
    if not (settings.subjects or settings.documents):
        return []
    if not (settings.subjects and settings.documents):
        raise UserError(f"collection {collection.name}: `subjects` and `documents` need each other")
    return [split for split in ("test", "validation") if split in _labels(collection)]


@once
def pose(collection: Collection, split: str) -> Problem:
    settings, labels = collection.settings, _labels(collection)
    subjects, ids = read_names(collection.path(str(settings.subjects))), defaultdict(list)
    for document, own in labels[split].items():
        for label in own:
            ids[label].append(document)
    truth = given({subject.name: ids[subject.name.casefold()] for subject in subjects})

    file = file_reference(collection.path(str(settings.documents)))
    wanted = {DOCUMENTS: split} | ({EXAMPLES: "train"} if "train" in labels else {})
    supplied = {
        name: select_documents(
            listed=given(file | {"ids": [*labels[source]]}), labelled=name == EXAMPLES
        )
        for name, source in wanted.items()
    }
    return Problem(split, given(subjects_as_json(subjects)), truth, supplied=supplied)


@step(".json", name="documents")
def select_documents(job: Job, listed: Input, labelled: bool) -> list[Document]:
    wanted = set((stored := listed.load())["ids"])
    documents = (d for d in read_documents(Path(stored["path"]), labelled) if d.id in wanted)
    return [document if labelled else document._replace(labels=()) for document in documents]


def evaluate(collection: Collection, run: Run, answer: Artifact, truth: Artifact) -> Artifact:
    return score_subjects(answer=answer, truth=truth, measure=collection.settings.measure)


@step("", name="subject_scores")
def score_subjects(job: Job, answer: Input, truth: Input, measure: str | None) -> None:
    measures, precisions = subject_scores(answer.load(), truth.load())
    main = {measure: measures[measure]} if measure in measures else {}
    write_summary(
        job.output,
        main | measures,
        topic_scores=precisions if measure not in measures or measure == "AP" else {},
        topics=dict.fromkeys(precisions, ""),
        warnings=[] if measures else ["no document of this part has one of the subjects"],
    )


def run_files(result: Result) -> dict[str, str]:
    answer = result.evaluation.source("answer").load()

    def text(assigned_only: bool) -> str:
        run = {
            field(name): [(field(d), value) for d, value, on, *_ in rows if on or not assigned_only]
            for name, rows in answer.items()
        }
        return run_text(run, result.name)

    return {".txt": text(False), ".assigned.txt": text(True)}


def truth_file(result: Result) -> str:
    truth = result.evaluation.source("truth").load()
    return qrels_text(as_qrels({field(s): list(map(field, ids)) for s, ids in truth.items()}))


def extras(results: list[Result]) -> list[Table]:
    ours = {r.name: r.scores for r in results if r.name in published_scores() and r.scores}
    return [table for table in (paper_table(ours), findings_table(ours)) if table.rows]


@once
def _labels(collection: Collection) -> dict[str, dict[str, set[str]]]:
    """The case-folded labels of each document, by split."""
    path = collection.path(str(collection.settings.documents))
    documents = read_documents(path, labelled=True)
    if unknown := [d for d in documents if d.split not in _SPLITS]:
        name, split = unknown[0].id, unknown[0].split
        raise UserError(f"{path}: {name}'s split is {split!r}, not train, validation or test")
    share = collection.settings.validation
    source = "train" if any(_SPLITS[d.split] == "train" for d in documents) else "test"
    found: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for document in documents:
        split = _SPLITS[document.split]
        if split == source and isinstance(share, float):
            split = "validation" if int(digest(document.id), 16) < share * 16**16 else split
        found[split][document.id] = {label.casefold() for label in document.labels}
    if "test" not in found:
        raise UserError(f"{path} has no document in the test split")
    return dict(found)
