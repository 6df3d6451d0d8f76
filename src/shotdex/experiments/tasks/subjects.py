"""Subject labels: rank a part's documents for each subject, and assign some."""

from collections import defaultdict
from pathlib import Path

from shotdex.errors import UserError
from shotdex.evaluation.report.content import Table
from shotdex.evaluation.runs import qrels_text, run_text
from shotdex.evaluation.subject_paper import findings_table, paper_table, published_scores
from shotdex.evaluation.subject_scores import as_qrels, subject_scores
from shotdex.experiments.collection import Collection
from shotdex.experiments.results import Result, write_summary
from shotdex.inputs.documents import Document, read_documents
from shotdex.inputs.names import Name, read_names
from shotdex.inputs.trec import field
from shotdex.methods.given import file_reference, given
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.storage import digest
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job
from shotdex.subjects.parts import DOCUMENTS, EXAMPLES, subjects_as_json

_PART_OF_SPLIT = {"": "test", "training": "train"} | {p: p for p in ("train", "validation", "test")}


def parts(collection: Collection) -> dict[str, str]:
    settings = collection.settings
    if not (settings.subjects or settings.documents):
        return {}
    if not (settings.subjects and settings.documents):
        raise UserError(f"collection {collection.name}: `subjects` and `documents` need each other")
    return {part: part for part in ("test", "validation") if part in _labels(collection)}


def supplied(collection: Collection, part: str) -> dict[str, Artifact]:
    def listed() -> dict[str, Artifact]:
        labels = _labels(collection)
        file = file_reference(collection.path(str(collection.settings.documents)))
        wanted = {DOCUMENTS: part} | ({EXAMPLES: "train"} if "train" in labels else {})
        return {
            name: select_documents(
                listed=given(file | {"ids": [*labels[split]]}), labelled=name == EXAMPLES
            )
            for name, split in wanted.items()
        }

    return collection.once(("subject documents", part), listed)


@step(".json", name="documents")
def select_documents(job: Job, listed: Input, labelled: bool) -> list[Document]:
    wanted = set((stored := listed.load())["ids"])
    documents = (d for d in read_documents(Path(stored["path"]), labelled) if d.id in wanted)
    return [document if labelled else document._replace(labels=()) for document in documents]


def queries(collection: Collection, part: str) -> Artifact:
    return given(subjects_as_json(_subjects(collection)))


def evaluate(collection: Collection, part: str, run: Run, answer: Artifact) -> Artifact:
    def truth() -> Artifact:
        ids = defaultdict(list)
        for document, labels in _labels(collection)[part].items():
            for label in labels:
                ids[label].append(document)
        return given({s.name: ids[s.name.casefold()] for s in _subjects(collection)})

    known = collection.once(("subject truth", part), truth)
    return score_subjects(answer=answer, truth=known, measure=collection.settings.measure)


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


def _subjects(collection: Collection) -> list[Name]:
    path = collection.path(str(collection.settings.subjects))
    return collection.once("subjects", lambda: read_names(path))


def _labels(collection: Collection) -> dict[str, dict[str, set[str]]]:
    """The case-folded labels of each document, by part."""

    def read() -> dict[str, dict[str, set[str]]]:
        path = collection.path(str(collection.settings.documents))
        documents = read_documents(path, labelled=True)
        if unknown := [d for d in documents if d.split not in _PART_OF_SPLIT]:
            name, split = unknown[0].id, unknown[0].split
            raise UserError(f"{path}: {name}'s split is {split!r}, not train, validation or test")
        share = collection.settings.validation
        source = "train" if any(_PART_OF_SPLIT[d.split] == "train" for d in documents) else "test"
        found: dict[str, dict[str, set[str]]] = defaultdict(dict)
        for document in documents:
            part = _PART_OF_SPLIT[document.split]
            if part == source and isinstance(share, float):
                part = "validation" if int(digest(document.id), 16) < share * 16**16 else part
            found[part][document.id] = {label.casefold() for label in document.labels}
        if "test" not in found:
            raise UserError(f"{path} has no document in the test split")
        return dict(found)

    return collection.once("subject labels", read)
