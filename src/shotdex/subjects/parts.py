"""The documents of an experiment's parts, and the steps that subject methods share."""

from collections.abc import Iterable

from shotdex.inputs.documents import Document
from shotdex.inputs.names import Name
from shotdex.methods.run import RunSettings
from shotdex.methods.steps import step
from shotdex.store.jobs import Input, Job
from shotdex.subjects.corpus import Corpus

# What a method asks for with `Run.need`: the documents to rank, and labelled ones to learn from.
DOCUMENTS, EXAMPLES = "documents", "examples"


class SubjectSettings(RunSettings):
    stemmer: str | None = None
    """The documents' language, such as dutch. By default it is told from their stop words."""


def load_documents(documents: Input) -> list[Document]:
    """Only examples have their `labels`."""
    return list(map(Document._make, documents.load()))


def subjects_as_json(subjects: Iterable[Name]) -> list[dict[str, str]]:
    return [{"name": subject.name, "description": subject.description} for subject in subjects]


def load_subjects(queries: Input) -> list[Name]:
    return [Name(**subject) for subject in queries.load()]


@step("", name="document_index")
def index_documents(job: Job, language: str | None, **parts: Input) -> None:
    """Several parts are indexed as one, in the order of their names."""
    documents = [document for name in sorted(parts) for document in load_documents(parts[name])]
    Corpus.build(documents, language).save(job.output)
