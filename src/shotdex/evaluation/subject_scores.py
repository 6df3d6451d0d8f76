"""Score subject labels: the rankings for browsing, and the assignments for labelling."""

from collections.abc import Collection, Mapping, Sequence

from shotdex.evaluation.scoring import mean, score_run
from shotdex.inputs.trec import Qrels


def as_qrels(truth: Mapping[str, Collection[str]]) -> Qrels:
    """Only subjects with a true document can be scored."""
    return {name: dict.fromkeys(ids, ("1", 1)) for name, ids in truth.items() if ids}


def subject_scores(
    answer: Mapping[str, Sequence[tuple[str, float, bool]]], truth: Mapping[str, Collection[str]]
) -> tuple[dict[str, float], dict[str, float]]:
    """The measures, and each subject's AP. All but mean AP pool the pairs of every subject."""
    true = {(name, document) for name, ids in truth.items() for document in ids}
    if not true:
        return {}, {}
    run = {
        name: [(document, score) for document, score, *_ in rows] for name, rows in answer.items()
    }
    precisions = score_run(run, as_qrels(truth), complete=True)["AP"]
    assigned = {(name, row[0]) for name, rows in answer.items() for row in rows if row[2]}
    correct = len(assigned & true)
    measures = {
        "AP": mean(precisions),
        "F1": 2 * correct / (len(assigned) + len(true)),
        "precision": correct / max(len(assigned), 1),
        "recall": correct / len(true),
        "assigned": len(assigned),
    }
    return measures, precisions
