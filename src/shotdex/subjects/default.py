"""Method: words, meaning, similar documents and a classifier, fused as one probability."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field, PositiveInt

from shotdex.indexes.arrays import probability
from shotdex.inputs.documents import Document
from shotdex.inputs.names import Name
from shotdex.methods.run import NotApplicable, Run
from shotdex.methods.steps import step
from shotdex.models.source import ModelSource
from shotdex.models.stages import pinned
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job
from shotdex.subjects.corpus import Corpus
from shotdex.subjects.cutoffs import Direction, cut_off
from shotdex.subjects.embeddings import document_vectors, subject_vectors
from shotdex.subjects.learning import learnt_log_odds, trusted
from shotdex.subjects.matching import Matcher
from shotdex.subjects.near_words import word_similarity
from shotdex.subjects.neighbours import neighbour_means, regressed
from shotdex.subjects.parts import (
    DOCUMENTS,
    EXAMPLES,
    SubjectSettings,
    index_documents,
    load_documents,
    load_subjects,
)
from shotdex.subjects.vectors import Embedder
from shotdex.subjects.verdicts import Answer, Verdicts

TASK = "subjects"
QUERY_SUPPLIES = (DOCUMENTS,)

# Log odds without evidence, and what a unit of each kind adds. Every kind has a fixed scale, not
# one relative to the collection, so that a subject may fit no document or all of them.
_NO_EVIDENCE, _NAME, _WORDS, _EMBEDDING = -5.2, 0.6, 4.3, 5.5
_NEIGHBOURS, _SELF_TAUGHT = 2.5, 2.0
_WORDS_WITHOUT_EMBEDDINGS = 6.0
# Examples set each subject's level, so their starting point is weighted for ranking alone. It
# follows cataloguers: they go by title and description, and give few subjects however many fit.
_ZERO_SHOT_SHARE, _HEADLINE, _MORE_SELF_TAUGHT = 0.8, 2.5, 3.5
_RIVALS, _NO_SUBJECT = -0.95, 0.5
# Terms that more of the documents hold say little about similarity, and cost the most.
_COMMON_SHARE, _COMMON_COUNT = 0.25, 20


class Parameters(SubjectSettings):
    title_weight: float = Field(default=4, ge=0)
    description_weight: float = Field(default=3, ge=0)
    """How often a word there counts, against once in the transcript."""
    shown_weight: float = Field(default=2, ge=0)
    """The same for text on screen."""
    meaning: bool = True
    """Whether passages are compared with a subject by their sentence vectors."""
    expand: bool = True
    """Whether the collection's words count by their similarity to a subject, in any language."""
    descriptions: bool = True
    """Whether subjects' descriptions are used."""
    neighbours: bool = True
    """Whether similar documents are evidence."""
    self_training: bool = True
    """Whether a regression learns each subject's wording from the other documents' scores."""
    train: bool = False
    """Whether the collection's training part is learnt from."""
    threshold: float = Field(default=0.25, gt=0, le=1)
    """The score from which a subject is assigned."""
    limit: PositiveInt | None = None
    """At most this many are assigned for each `per`."""
    per: Direction = "document"


def plan(run: Run[Parameters]) -> Artifact:
    settings, parts = run.parameters, {"documents": run.need(DOCUMENTS)}
    if settings.train:
        if EXAMPLES not in run.supplied:
            raise NotApplicable("it needs documents whose split is train")
        parts["examples"] = run.supplied[EXAMPLES]
    return label_subjects(
        index=index_documents(language=settings.stemmer, **parts),
        subjects=run.queries,
        model=pinned(settings.text.sentence_model),
        settings=settings.model_dump(exclude={"keyframes", "pictures", "text"}),
        **parts,
    )


@step(".json", name="subject_rankings")
def label_subjects(
    job: Job,
    index: Input,
    subjects: Input,
    model: Input,
    settings: dict[str, Any],
    documents: Input,
    examples: Input | None = None,
) -> Answer:
    parameters, names = Parameters(**settings), load_subjects(subjects)
    ranked = load_documents(documents)
    labelled = load_documents(examples) if examples else []
    embed = Embedder(ModelSource.read(model.path), job.threads)
    verdicts = classify(Corpus.load(index.path), ranked, labelled, names, embed, parameters)
    return verdicts.answer([d.id for d in ranked], [s.name for s in names], parameters.depth)


def classify(
    corpus: Corpus,
    documents: Sequence[Document],
    examples: Sequence[Document],
    subjects: Sequence[Name],
    embed: Embedder,
    settings: Parameters,
    seen: np.ndarray | None = None,
) -> Verdicts:
    """`corpus` indexes `documents` and then `examples`.

    `seen` is (documents, subjects): how likely the pictures alone make each pair.
    """
    subjects = subjects if settings.descriptions else [Name(s.name) for s in subjects]
    weights = settings.title_weight, settings.description_weight, 1, settings.shown_weight
    matcher = Matcher(corpus, dict(zip(corpus.terms.fields, weights, strict=True)))
    names = [subject.name for subject in subjects]
    similarity = word_similarity(corpus, names, embed) if settings.expand else None
    queries = matcher.expanded(subjects, similarity)
    word_weight = _WORDS if settings.meaning else _WORDS_WITHOUT_EMBEDDINGS
    log_odds = _NO_EVIDENCE + _NAME * np.sqrt(matcher.name_scores(subjects), dtype=float)
    log_odds += word_weight * np.sqrt(matcher.scores(queries))
    vectors = np.empty((len(log_odds), 0), np.float32)
    if settings.meaning:
        vectors = document_vectors([*documents, *examples], embed)
        log_odds += _EMBEDDING * vectors @ subject_vectors(subjects, embed).T

    alone = probability(log_odds)
    telling = matcher.features(max(_COMMON_COUNT, _COMMON_SHARE * len(alone)))
    if settings.neighbours:
        log_odds += _NEIGHBOURS * neighbour_means(telling, vectors, alone)
    self_taught = regressed(telling, vectors, alone) if settings.self_training else 0 * alone
    log_odds += _SELF_TAUGHT * self_taught
    if (truth := label_matrix(examples, subjects)).any():
        headline = np.sqrt(Matcher(corpus, {"title": 1, "description": 1}).scores(queries))
        more = _HEADLINE * headline + _MORE_SELF_TAUGHT * self_taught
        log_odds = _with_examples(log_odds, more, matcher, vectors, truth)
    scores = probability(log_odds[: len(documents)])
    if seen is not None:
        scores += (1 - scores) * seen
    passing = np.where(scores >= settings.threshold, scores, 0)
    clues = [{corpus.terms.term(n): weight for n, weight in query.items()} for query in queries]
    return Verdicts(scores, cut_off(passing, settings.limit or "none", settings.per), clues)


def label_matrix(examples: Sequence[Document], subjects: Sequence[Name]) -> np.ndarray:
    """(examples, subjects) booleans."""
    labels = [{label.casefold() for label in example.labels} for example in examples]
    rows = [[subject.name.casefold() in listed for subject in subjects] for listed in labels]
    return np.array(rows, bool).reshape(len(examples), len(subjects))


def _with_examples(
    named: np.ndarray, more: np.ndarray, matcher: Matcher, vectors: np.ndarray, truth: np.ndarray
) -> np.ndarray:
    """`truth` labels the last rows. A subject without examples keeps its `named` log odds."""
    rivals = np.log(_NO_SUBJECT + probability(named).sum(axis=1, keepdims=True))
    prior = _ZERO_SHOT_SHARE * named + more + _RIVALS * rivals
    prior += named.mean(axis=0) - prior.mean(axis=0)
    log_odds, taught = named.copy(), truth.any(axis=0)
    rows, known = np.arange(len(named) - len(truth), len(named)), truth[:, taught]
    prior = trusted(prior[:, taught], rows, known)
    log_odds[:, taught] = learnt_log_odds(matcher.features(), vectors, prior, rows, known)
    return log_odds
