"""Method: each label is a query, as in "Classification as an IR task" (Chemnitz, 2009)."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from shotdex.errors import UserError
from shotdex.inputs.thesaurus import read_thesaurus
from shotdex.methods.given import file_reference
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.models.source import ModelSource
from shotdex.models.stages import pinned
from shotdex.published.chemnitz.classic import classic_scores, feedback_terms
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job
from shotdex.subjects.corpus import Corpus
from shotdex.subjects.cutoffs import Direction, Limit, cut_off
from shotdex.subjects.near_words import nearest_words
from shotdex.subjects.parts import DOCUMENTS, SubjectSettings, index_documents, load_subjects
from shotdex.subjects.vectors import Embedder
from shotdex.subjects.verdicts import Answer, Verdicts

TASK = "subjects"
QUERY_SUPPLIES = (DOCUMENTS,)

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
    unassigned: bool = False
    """Whether matches past the cut-off are listed too. As published, they are not."""


def plan(run: Run[Parameters]) -> Artifact:
    settings = run.parameters
    index = index_documents(documents=run.need(DOCUMENTS), language=settings.stemmer)
    thesaurus = Path(settings.thesaurus).expanduser() if settings.thesaurus else None
    if thesaurus and not thesaurus.is_file():
        raise UserError(f"setting thesaurus: there is no file {thesaurus}")
    labels = expand_subject_queries(
        index=index,
        subjects=run.queries,
        model=pinned(settings.text.sentence_model),
        thesaurus=thesaurus and file_reference(thesaurus),
        expand=settings.expand,
        translate=settings.translate,
    )
    searching = settings.model_dump(include={"field", "expand", "limit", "per", "unassigned"})
    return search_subject_queries(index=index, labels=labels, **searching)


@step(".json", name="subject_queries")
def expand_subject_queries(
    job: Job,
    index: Input,
    subjects: Input,
    model: Input,
    thesaurus: dict[str, str] | None,
    expand: bool,
    translate: bool,
) -> dict[str, list[str]]:
    """Each label with its translation and its synonyms."""
    corpus, embed = Corpus.load(index.path), Embedder(ModelSource.read(model.path), job.threads)
    analyser = corpus.terms.analyser

    def with_its_words(text: str) -> list[str]:
        words = (text[word.start : word.end] for word in analyser.words(text) if word.term)
        return list(dict.fromkeys(entry.casefold() for entry in (text, *words)))

    labels = {subject.name: with_its_words(subject.name) for subject in load_subjects(subjects)}

    def add(found: Mapping[str, list[str]]) -> None:
        for entries in labels.values():
            entries.extend([word for entry in entries for word in found.get(entry, ())])

    if translate:
        foreign = [entry for entries in labels.values() for entry in entries]
        add(nearest_words(corpus, foreign, embed, 1, _TRANSLATION_COSINE))
    if expand and thesaurus:
        add(read_thesaurus(Path(thesaurus["path"]), set().union(*labels.values())))
    elif expand:
        whole = [entries[0] for entries in labels.values()]
        add(nearest_words(corpus, whole, embed, _SYNONYMS, _SYNONYM_COSINE))
    return labels


@step(".json", name="chemnitz_rankings")
def search_subject_queries(
    job: Job,
    index: Input,
    labels: Input,
    field: str,
    expand: bool,
    limit: Limit,
    per: Direction,
    unassigned: bool,
) -> Answer:
    corpus, wordings = Corpus.load(index.path), labels.load()
    text = corpus.terms.field(dict.fromkeys(_FIELDS[field], 1.0))
    queries = [
        list(dict.fromkeys(corpus.terms.analyser.terms(" ".join(w)))) for w in wordings.values()
    ]
    if expand:
        queries = [
            q + feedback_terms(text, q, _FEEDBACK_DOCUMENTS, _FEEDBACK_TERMS) for q in queries
        ]
    scores = np.column_stack([classic_scores(text, query) for query in queries])
    clues = [{term: 1 / place for place, term in enumerate(query, 1)} for query in queries]
    verdicts = Verdicts(scores, cut_off(scores, limit, per), clues)
    return verdicts.answer(corpus.ids, wordings, len(corpus.ids) * unassigned)
