"""Score a run against judgments, and say what does not fit between them."""

from array import array
from collections import Counter
from collections.abc import Collection, Container, Mapping, Sequence
from math import fsum
from operator import itemgetter

from shotdex.evaluation.measures import inferred_ap, ordinary_measures
from shotdex.evaluation.runs import Ranking, Run, by_score, in_order, with_judged_ids
from shotdex.inputs.trec import Qrels

Scores = dict[str, dict[str, float]]  # by measure, then by topic

CUTOFFS = (1, 5, 10, 100, 1000)
NIST_DEPTH = 1000


def score_run(
    run: Run,
    qrels: Qrels,
    depth: int | None = None,
    cutoffs: Sequence[int] = CUTOFFS,
    *,
    complete: bool = False,
    single_precision: bool = False,
) -> Scores:
    """Every measure for every judged topic that the run answers, in the run's own order of shots.

    Without `depth`, each scorer's default holds: 1000 shots for infAP, all for the others.
    `complete` scores unanswered topics as 0. `single_precision` reorders shots for the ordinary
    measures where trec_eval, which keeps scores in 32 bits, would see a tie.
    """
    run = with_judged_ids(run, qrels)
    scores: Scores = {}
    for topic in in_order(qrels):
        ranking, pool = run.get(topic, ()), qrels[topic]
        if not ranking and not complete:
            continue
        sizes = Counter(pool.values())
        verdicts = list(map(pool.get, map(itemgetter(0), ranking)))
        values = {"infAP": inferred_ap(verdicts, sizes, depth or NIST_DEPTH)}
        if single_precision and (reordered := _in_single_precision(ranking)):
            verdicts = [pool.get(shot) for shot, _ in reordered]
        values |= ordinary_measures(verdicts[:depth], sizes, cutoffs)
        for measure, value in values.items():
            scores.setdefault(measure, {})[topic] = value
    return scores


def mean(by_topic: Mapping[str, float]) -> float:
    return fsum(by_topic.values()) / len(by_topic)


def run_warnings(run: Run, qrels: Qrels, shots: Container[str] | None = None) -> list[str]:
    """One line each for unanswered topics, unjudged topics, and ids that are not among `shots`."""
    run = with_judged_ids(run, qrels)
    found = {
        "judged topics missing from the run": [topic for topic in qrels if not run.get(topic)],
        "topics of the run without judgments": [topic for topic in run if topic not in qrels],
    }
    if shots is not None:
        found["shot ids that the collection lacks"] = list(
            {shot for ranking in run.values() for shot, _ in ranking if shot not in shots}
        )
    warnings = [f"{what} ({len(ids)}): {_some(ids)}" for what, ids in found.items() if ids]
    shared = [topic for topic in qrels if run.get(topic)]
    if shared and all(qrels[topic].keys().isdisjoint(dict(run[topic])) for topic in shared):
        warnings.append("no shot of the run is in the judgments; are the shot ids the same kind?")
    return warnings


def _some(ids: Collection[str], most: int = 10) -> str:
    return ", ".join(in_order(ids)[:most]) + (", ..." if len(ids) > most else "")


def _in_single_precision(ranking: Ranking) -> Ranking | None:
    """The ranking by rounded scores, if rounding makes new ties."""
    scores = [score for _, score in ranking]
    rounded = array("f", scores).tolist()
    if rounded == scores or len(set(rounded)) == len(set(scores)):
        return None
    return by_score([shot for shot, _ in ranking], rounded)
