"""Steps that give each topic its own weights, and a table of them for the report."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shotdex.errors import UserError
from shotdex.inputs.judgments import Judgment
from shotdex.methods.notes import write_table
from shotdex.methods.steps import step
from shotdex.published.cmu.borda import Rule, scaled
from shotdex.published.cmu.experts.panel import Panel
from shotdex.published.cmu.experts.text import SOURCES
from shotdex.published.cmu.query_types import UNWEIGHTED, QueryType, guess_type
from shotdex.published.cmu.weight_learning import co_retrieval, supervised
from shotdex.search.queries import load_topics
from shotdex.storage import write_json
from shotdex.store.jobs import Input, Job

_FILE = "weights.json"


class Weighting(NamedTuple):
    topic: str
    query_type: str
    origin: str
    weights: dict[str, float]


def read_weights(source: Input) -> dict[str, dict[str, float]]:
    """By topic, then by expert."""
    return {weighting.topic: weighting.weights for weighting in _read(source)}


@step("", name="query_type_weights")
def weigh_by_query_type(
    job: Job,
    topics: Input,
    experts: dict[str, float],
    types: dict[str, QueryType],
    table: dict[QueryType, dict[str, float]],
) -> None:
    """An expert beyond the table keeps its weight. Faces are matched for people alone."""
    asked = load_topics(topics)
    given = {_bare(topic): kind for topic, kind in types.items()}
    if given and not given.keys() & {_bare(topic.id) for topic in asked}:
        raise UserError(f"query_types names none of the topics, such as {asked[0].id!r}")
    listed = {name for weights in table.values() for name in weights}.union(UNWEIGHTED)
    weightings = []
    for topic in asked:
        kind = given.get(_bare(topic.id)) or guess_type(topic.text)
        weights = {n: table[kind].get(n, 0) if n in listed else w for n, w in experts.items()}
        if kind != "person" and "face-match" in weights.keys() - listed:
            weights["face-match"] = 0
        weightings.append(Weighting(topic.id, kind, "query type", weights))
    _write(job.output, weightings)


@step("", name="supervised_weights")
def weigh_by_judgments(
    job: Job,
    part: Input,
    topics: Input,
    judgments: Input,
    start: Input,
    rule: Rule,
    **experts: Input,
) -> None:
    """`part` is the development part; `judgments` of relevance count only for its items."""
    panel = Panel(part, topics, experts)
    items, rows = panel.part, judgments.load()
    if rows is None:
        print("A library has no judgments, so the weights go by query type.", file=sys.stderr)
    relevant: dict[str, list[int]] = defaultdict(list)
    for row in (Judgment(**row) for row in rows or ()):
        if row.file in items.files or not row.file:
            relevant[row.topic] += items.locate(row.file, row.shot, row.start, row.end)

    def learn(number: int, weighting: Weighting, weights: np.ndarray) -> np.ndarray | None:
        marked = np.isin(np.arange(len(items.items)), relevant[weighting.topic])
        return supervised(_evidence(panel, number, weighting, rule), marked, weights)

    _write_learnt(job.output, panel, start, learn, "judgments", "no development judgments")


@step("", name="co_retrieval_weights")
def weigh_by_co_retrieval(
    job: Job, part: Input, topics: Input, start: Input, rule: Rule, lead: str, **experts: Input
) -> None:
    panel = Panel(part, topics, experts)
    is_text = np.array([name in SOURCES for name in panel.names])

    def learn(number: int, weighting: Weighting, weights: np.ndarray) -> np.ndarray | None:
        text = panel.scores(number)[panel.names.index(lead)]
        return co_retrieval(_evidence(panel, number, weighting, rule), text, is_text, weights)

    _write_learnt(job.output, panel, start, learn, "co-retrieval", "no text hits to learn from")


def _evidence(panel: Panel, number: int, weighting: Weighting, rule: Rule) -> np.ndarray:
    """Face matching is silenced where it has no weight, so that it learns none."""
    evidence = scaled(panel.scores(number), rule)
    if weighting.weights.get("face-match") == 0:
        evidence[panel.names.index("face-match")] = 0
    return evidence


def _write_learnt(
    folder: Path,
    panel: Panel,
    start: Input,
    learn: Callable[[int, Weighting, np.ndarray], np.ndarray | None],
    origin: str,
    obstacle: str,
) -> None:
    weightings = []
    for number, weighting in enumerate(_read(start)):
        learnt = learn(number, weighting, np.array([weighting.weights[n] for n in panel.names]))
        if learnt is None:
            weightings.append(weighting._replace(origin=f"query type: {obstacle}"))
        else:
            # Rounded, so that a solver's last digits cannot reorder a run on another machine.
            weights = dict(zip(panel.names, learnt.round(4).tolist(), strict=True))
            weightings.append(weighting._replace(origin=origin, weights=weights))
    _write(folder, weightings)


def _write(folder: Path, weightings: list[Weighting]) -> None:
    write_json(folder / _FILE, weightings, compact=True)
    names = sorted(weightings[0].weights) if weightings else []
    rows = [[*w[:3], *(f"{w.weights[name]:.2f}" for name in names)] for w in weightings]
    write_table(folder, "weights", ["topic", "type", "learnt from", *names], rows)


def _read(source: Input) -> list[Weighting]:
    return list(map(Weighting._make, json.loads((source.path / _FILE).read_text())))


def _bare(topic: str) -> str:
    """NIST pads ids with zeros, which a configuration need not."""
    return topic.lstrip("0")
