"""Method: choose concepts for a topic's words, and multiply their scores, as Waseda did in 2016."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from shotdex.errors import UserError, require_package
from shotdex.library.settings import Settings
from shotdex.methods.notes import write_table
from shotdex.methods.part import Part
from shotdex.methods.run import Run, RunSettings
from shotdex.methods.steps import step
from shotdex.models.source import ModelSource
from shotdex.models.stages import pinned
from shotdex.published.waseda.bank import Bank, concept_names, concept_scores, plan_bank
from shotdex.search.queries import load_topics
from shotdex.storage import write_json
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

TASK = "search"

Pooling = Literal["all", "best-per-word", "mean-per-word"]


class ConceptSettings(Settings):
    word_vectors: str | None = None
    """A word2vec file, text or binary. By default the sentence model embeds single words."""
    threshold: float = Field(default=0.75, ge=0, le=1)
    """A word chooses the concepts whose cosine to it is above this."""
    phrases: bool = False
    """Whether a transitive verb chooses together with its object."""
    overrule: dict[str, str | None] = Field(default_factory=dict)
    """Words with the concepts that they are to choose, separated by commas."""
    pooling: Pooling = "all"
    """Whether all concepts are multiplied, or one score for each word."""
    bank: Bank = "both"
    cnn: str = "microsoft/resnet-50"
    """An image classifier: its name on the Hugging Face hub, or the absolute path of its folder."""


class Parameters(RunSettings, ConceptSettings):
    pass


def plan(run: Run[Parameters]) -> Artifact:
    require_package("gensim", "choosing concepts by word vectors")
    settings = run.parameters
    bank = plan_bank(run, settings.bank, settings.cnn)
    if settings.word_vectors:
        path = Path(settings.word_vectors).expanduser().absolute()
        if not path.is_file():
            raise UserError(f"setting word_vectors: there is no file {path}")
        # Such files run to gigabytes, too much to hash whenever the workflow starts.
        vectors = read_word_vectors(
            path=str(path), state=[path.stat().st_size, path.stat().st_mtime]
        )
    else:
        vectors = embed_concept_words(bank=bank, model=pinned(settings.text.sentence_model))
    chosen = choose_concepts(
        topics=run.queries,
        bank=bank,
        vectors=vectors,
        threshold=settings.threshold,
        phrases=settings.phrases,
        overrule={word: concepts or "" for word, concepts in settings.overrule.items()},
    )
    run.figures.append(chosen)
    return rank_by_concepts(
        part=run.part, bank=bank, chosen=chosen, pooling=settings.pooling, depth=settings.depth
    )


@step("", name="given_word_vectors")
def read_word_vectors(job: Job, path: str, state: list[float]) -> None:
    from shotdex.models.word_vectors import convert_word2vec

    convert_word2vec(Path(path), job.output)


@step("", name="word_vectors")
def embed_concept_words(job: Job, bank: Input, model: Input) -> None:
    from shotdex.models.word_vectors import embed_words
    from shotdex.published.waseda.selection import vocabulary

    words = vocabulary(concept_names(bank))
    embed_words(words, ModelSource.read(model.path), job.threads, job.output)


@step("", name="chosen_concepts")
def choose_concepts(
    job: Job,
    topics: Input,
    bank: Input,
    vectors: Input,
    threshold: float,
    phrases: bool,
    overrule: dict[str, str],
) -> None:
    """The choices also go to standard error: a rule's log, or the terminal of a query."""
    from shotdex.models.word_vectors import keyed_vectors
    from shotdex.published.waseda.selection import Selector, parse_query, vocabulary

    names = concept_names(bank)
    queries = {topic.id: parse_query(topic.text, overrule) for topic in load_topics(topics)}
    lemmas = [word.lemma for query in queries.values() for word in query.words]
    selector = Selector(names, keyed_vectors(vectors.path, vocabulary(names) + lemmas), threshold)
    groups, rows = {}, []
    for topic, query in queries.items():
        choices = selector.choose(query, phrases)
        groups[topic] = [sorted(choice.concepts) for choice in choices if choice.concepts]
        rows += [(topic, word, _listed(concepts, names)) for word, concepts in choices]
    write_json(job.output / "chosen.json", groups, compact=True)
    write_table(job.output, "chosen concepts", ["topic", "word", "concepts"], rows)
    for topic, word, listed in rows:
        print(f"topic {topic!r}, " * (len(queries) > 1) + f"{word}: {listed}", file=sys.stderr)


@step(".json", name="waseda_rankings")
def rank_by_concepts(
    job: Job, part: Input, bank: Input, chosen: Input, pooling: Pooling, depth: int
) -> dict[str, list[tuple[str, float]]]:
    """A topic none of whose words chose a concept gets no hits."""
    items, scores, rankings = Part(part), concept_scores(bank), {}
    for topic, groups in json.loads((chosen.path / "chosen.json").read_text()).items():
        fused = product(scores, groups, pooling) if groups else np.full(len(items.items), -np.inf)
        rankings[topic] = items.ranking(fused, depth)
    return rankings


def product(scores: np.ndarray, groups: Sequence[Sequence[int]], pooling: Pooling) -> np.ndarray:
    """(items,) from (concepts, items), given each word's concepts; minus infinity for zero scores.

    The product is given as a geometric mean, which ranks alike and cannot underflow.
    """
    if pooling == "all":
        factors = scores[sorted({concept for group in groups for concept in group})]
    else:
        pool = np.max if pooling == "best-per-word" else np.mean
        distinct = sorted({tuple(sorted(group)) for group in groups})
        factors = np.array([pool(scores[list(group)], axis=0) for group in distinct])
    with np.errstate(divide="ignore"):
        mean = np.exp(np.log(factors, dtype=np.float64).mean(axis=0))
    return np.where(mean > 0, mean, -np.inf)


def _listed(concepts: dict[int, float | None], names: Sequence[str]) -> str:
    entries = (
        f"{names[number].partition(',')[0]} ({'named' if cosine is None else f'{cosine:.2f}'})"
        for number, cosine in concepts.items()
    )
    return ", ".join(dict.fromkeys(entries)) or "no concept"
