"""Method: each label is a query, as in "Classification as an IR task" (Chemnitz, 2009)."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

from shotdex.errors import UserError
from shotdex.features.model_source import ModelSource
from shotdex.inputs.names import Name
from shotdex.inputs.thesaurus import read_thesaurus
from shotdex.library import recipes
from shotdex.library.artifacts import Artifact
from shotdex.methods.given import file_reference
from shotdex.methods.run import Run
from shotdex.methods.steps import Input, StepJob, step
from shotdex.subjects.classic import classic_scores, feedback_terms
from shotdex.subjects.corpus import Corpus
from shotdex.subjects.cutoffs import Direction, Limit, cut_off
from shotdex.subjects.near_words import nearest_words
from shotdex.subjects.parts import SubjectSettings, documents_of, index_documents, load_subjects
from shotdex.subjects.vectors import Embedder
from shotdex.subjects.verdicts import Answer, Verdicts

TASK = "subjects"

_FIELDS = {
    "asr": ("transcript",),
    "meta": ("title", "description"),
    "both": ("title", "description", "transcript"),
}
_FEEDBACK_DOCUMENTS, _FEEDBACK_TERMS = 5, 1
_SYNONYMS, _SYNONYM_COSINE, _TRANSLATION_COSINE = 5, 0.6, 0.5


class Parameters(SubjectSettings):
    field: Literal["asr", "meta", "both"] = "both"
    """What is searched: the transcript, the title and description, or all three."""
    expand: bool = True
    """Whether synonyms and a feedback term join the label."""
    limit: PositiveInt | Literal["none", "auto"] = "auto"
    """How many matches are assigned."""
    per: Direction = "subject"
    """Whether `limit` counts the documents of a subject, or the subjects of a document."""
    thesaurus: str | None = None
    """An OpenOffice .dat file. By default, the collection's nearest words are the synonyms."""
    translate: bool = False
    """Whether labels are in another language, and gain the collection's nearest words."""


def plan(run: Run[Parameters]) -> Artifact:
    settings = run.parameters
    index = index_documents(documents=documents_of(run), language=settings.stemmer)
    thesaurus = Path(settings.thesaurus).expanduser() if settings.thesaurus else None
    if thesaurus and not thesaurus.is_file():
        raise UserError(f"setting thesaurus: there is no file {thesaurus}")
    labels = word_labels(
        index=index,
        subjects=run.queries,
        model=recipes.text_model(settings.text.sentence_model),
        thesaurus=thesaurus and file_reference(thesaurus),
        expand=settings.expand,
        translate=settings.translate,
    )
    searching = settings.model_dump(include={"field", "expand", "limit", "per"})
    return rank(index=index, labels=labels, **searching)


def classify(
    corpus: Corpus, subjects: Sequence[Name], embed: Embedder, settings: Parameters
) -> Verdicts:
    """What the steps of `plan` compute, at once."""
    thesaurus = Path(settings.thesaurus) if settings.thesaurus else None
    labels = wordings(corpus, subjects, embed, thesaurus, settings.expand, settings.translate)
    return search(corpus, labels, settings.field, settings.expand, settings.limit, settings.per)


def wordings(
    corpus: Corpus,
    subjects: Sequence[Name],
    embed: Embedder,
    thesaurus: Path | None,
    expand: bool,
    translate: bool,
) -> dict[str, list[str]]:
    """Each label with its translation and its synonyms."""
    analyser = corpus.terms.analyser

    def with_its_words(text: str) -> list[str]:
        words = (text[word.start : word.end] for word in analyser.words(text) if word.term)
        return list(dict.fromkeys(entry.casefold() for entry in (text, *words)))

    labels = {subject.name: with_its_words(subject.name) for subject in subjects}

    def add(found: Mapping[str, list[str]]) -> None:
        for entries in labels.values():
            entries.extend([word for entry in entries for word in found.get(entry, ())])

    if translate:
        foreign = [entry for entries in labels.values() for entry in entries]
        add(nearest_words(corpus, foreign, embed, 1, _TRANSLATION_COSINE))
    if expand and thesaurus:
        add(read_thesaurus(thesaurus, set().union(*labels.values())))
    elif expand:
        whole = [entries[0] for entries in labels.values()]
        add(nearest_words(corpus, whole, embed, _SYNONYMS, _SYNONYM_COSINE))
    return labels


def search(
    corpus: Corpus,
    labels: Mapping[str, list[str]],
    field: str,
    expand: bool,
    limit: Limit,
    per: Direction,
) -> Verdicts:
    text = corpus.terms.field(dict.fromkeys(_FIELDS[field], 1.0))
    queries = [
        list(dict.fromkeys(corpus.terms.analyser.terms(" ".join(w)))) for w in labels.values()
    ]
    if expand:
        queries = [
            q + feedback_terms(text, q, _FEEDBACK_DOCUMENTS, _FEEDBACK_TERMS) for q in queries
        ]
    scores = np.column_stack([classic_scores(text, query) for query in queries])
    clues = [{term: 1 / place for place, term in enumerate(query, 1)} for query in queries]
    return Verdicts(scores, cut_off(scores, limit, per), clues)


@step(threads=4)
def word_labels(
    job: StepJob,
    index: Input,
    subjects: Input,
    model: Input,
    thesaurus: dict[str, str] | None,
    expand: bool,
    translate: bool,
) -> dict[str, list[str]]:
    embed = Embedder(ModelSource.read(model.path), job.threads)
    path = Path(thesaurus["path"]) if thesaurus else None
    return wordings(
        Corpus.load(index.path), load_subjects(subjects), embed, path, expand, translate
    )


@step(mem_mb=2000)
def rank(job: StepJob, index: Input, labels: Input, **searching: Any) -> Answer:
    """As published, a run lists only what its cut-off keeps."""
    corpus, queries = Corpus.load(index.path), labels.load()
    return search(corpus, queries, **searching).answer(corpus.ids, queries, 0, assigned_only=True)
