import os
from math import log, sqrt

import numpy as np
import pytest

from shotdex.evaluation.subject_paper import findings_table, paper_table, published_scores
from shotdex.experiments.named_run import named_run
from shotdex.inputs.documents import Document
from shotdex.inputs.names import Name
from shotdex.library.library import Library
from shotdex.published.chemnitz.classic import classic_scores, feedback_terms
from shotdex.subjects.corpus import Corpus
from shotdex.subjects.cutoffs import automatic_threshold, cut_off
from shotdex.subjects.labelling import label_documents

DOCUMENTS = [
    Document("a", "Harbour", "", "the ships and a ship with cranes cranes"),
    Document("b", "Ship", "", "a storm"),
    Document("c", "Wharf", "", "cranes lift the vessel"),
    Document("d", "Garden", "", "roses"),
]


def named(name):
    return named_run(Library(os.devnull, draft=True), name, "subjects")


def assigned(subject, **settings):
    run = named("CUT1")
    run.parameters = run.method.Parameters(**settings)
    labels = label_documents(DOCUMENTS, [Name(subject)], settings=run)
    return {row.id for row in labels.ranking(subject, assigned_only=True)}


def test_classic_scores_follow_lucenes_formula():
    field = Corpus.build(DOCUMENTS).terms.field("transcript")
    ship, crane = 1 + log(4 / 2), 1 + log(4 / 3)
    norm = 1 / sqrt(ship**2 + crane**2)
    expected = [norm * sqrt(2) * (ship**2 + crane**2) / 2, 0, norm / 2 * crane**2 / sqrt(3), 0]
    assert classic_scores(field, ["ship", "crane"]) == pytest.approx(expected)


def test_feedback_adds_a_new_term_of_matching_documents_only():
    field = Corpus.build(DOCUMENTS).terms.field("transcript")
    assert feedback_terms(field, ["ship"], 5, 1) == ["crane"]
    assert feedback_terms(field, ["volcano"], 5, 1) == []


@pytest.mark.parametrize(
    ("scores", "threshold", "kept"),
    [([10, 8, 6, 4, 2], 7.6, 2), ([5, 1], 5, 1), ([0.1] * 3, 0.1, 3)],
)
def test_the_automatic_cut_off(scores, threshold, kept):
    assert automatic_threshold(np.array(scores)) == pytest.approx(threshold)
    for scale in (1, 0.37):
        assert cut_off(scale * np.array([*scores, 0, 0])[:, None], "auto").sum() == kept


def test_a_limit_counts_in_either_direction():
    scores = np.array([[3.0, 2.0, 0.0], [1.0, 0.5, 0.0]])
    assert cut_off(scores, 1).tolist() == [[True, True, False], [False, False, False]]
    assert cut_off(scores, 1, "document").tolist() == [[True, False, False], [True, False, False]]
    assert cut_off(scores, "none").sum() == 4


def test_fields():
    found = {
        f: assigned("ships", field=f, expand=False, limit="none") for f in ("asr", "meta", "both")
    }
    assert found == {"asr": {"a"}, "meta": {"b"}, "both": {"a", "b"}}


def test_a_thesaurus_file_expands_a_label(tmp_path):
    (path := tmp_path / "th.dat").write_text("UTF-8\nflower|1\n(noun)|rose\n")
    assert assigned("Flower", expand=False) == set()
    assert assigned("Flower", thesaurus=str(path)) == {"d"}


def test_the_default_thesaurus_and_translation():
    assert "b" in assigned("boat", limit="none")
    assert assigned("tuin", expand=False) == set()
    assert assigned("tuin", expand=False, translate=True) == {"d"}


def test_the_named_runs_and_findings_are_the_papers():
    rows = paper_table(published_scores()).rows
    assert len(rows) == 15
    for name, field, expansion, limit, *_ in rows:
        run = named(name).parameters
        assert (run.field, run.expand, str(run.limit)) == (field, expansion == "yes", limit)
    assert {row[1] for row in findings_table(published_scores()).rows} == {"holds"}
    swapped = {"CUT4": published_scores()["CUT1"], "CUT1": published_scores()["CUT4"]}
    assert [row[1] for row in findings_table(swapped).rows] == ["does not hold"]
