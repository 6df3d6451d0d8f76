"""The documents of an experiment's parts, and the steps that subject methods share."""

from collections.abc import Iterable
from pathlib import Path

from shotdex.inputs.documents import Document, read_documents
from shotdex.inputs.names import Name
from shotdex.library.artifacts import Artifact
from shotdex.methods.run import Run, RunSettings
from shotdex.methods.steps import Input, StepJob, step
from shotdex.subjects.corpus import Corpus

# A run's members: the documents to rank, and the labelled ones if the collection has any.
DOCUMENTS, EXAMPLES = "documents", "example-documents"


class SubjectSettings(RunSettings):
    stemmer: str | None = None
    """The documents' language, such as dutch. By default it is told from their stop words."""


def documents_of(run: Run) -> Artifact:
    """`shotdex index --method` has none: a library's documents are put together by each query."""
    return run.members.get(DOCUMENTS, run.queries)


def load_documents(part: Input, labelled: bool = False) -> list[Document]:
    listed = part.load()
    wanted = set(listed["ids"])
    return [d for d in read_documents(Path(listed["path"]), labelled) if d.id in wanted]


def subjects_as_json(subjects: Iterable[Name]) -> list[dict[str, str]]:
    return [{"name": subject.name, "description": subject.description} for subject in subjects]


def load_subjects(queries: Input) -> list[Name]:
    return [Name(**subject) for subject in queries.load()]


@step("", mem_mb=3000)
def index_documents(job: StepJob, language: str | None, **parts: Input) -> None:
    """Several parts are indexed as one, in the order of their names."""
    documents = [document for name in sorted(parts) for document in load_documents(parts[name])]
    Corpus.build(documents, language).save(job.output)
