import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score

from shotdex.errors import UserError
from shotdex.evaluation.subject_scores import subject_scores
from shotdex.inputs.documents import Document, read_documents
from shotdex.inputs.names import Name, read_names
from shotdex.location import workflow_folder
from shotdex.subjects import learning, neighbours
from shotdex.subjects.default import Parameters
from shotdex.subjects.labelling import label_documents
from shotdex.subjects.neighbours import neighbour_means, regressed
from shotdex.subjects.verdicts import Verdicts

SAMPLE = workflow_folder() / "config" / "sample"
SUBJECTS = read_names(SAMPLE / "subjects.txt")
DOCUMENTS = read_documents(SAMPLE / "documents.jsonl", labelled=True)


def best(subject, documents=DOCUMENTS, count=1, **options):
    rows = label_documents(documents, [subject], **options).ranking(subject.name)
    return {row.id for row in rows[:count]}


def test_assignments_are_right_and_a_document_may_get_none():
    found = label_documents([*DOCUMENTS, Document("empty")], SUBJECTS).by_video()
    assert found["empty"] == found["test15"] == found["test16"] == []
    pairs = {(row.id, row.subject) for rows in found.values() for row in rows}
    true = {(document.id, label) for document in DOCUMENTS for label in document.labels}
    assert pairs <= true
    assert len(pairs) >= 0.7 * len(true)


def test_a_subject_that_the_collection_lacks_is_not_assigned():
    lacking = [Name("knitting"), Name("volcanoes"), Name("the"), Name("!!!")]
    assert not label_documents(DOCUMENTS, lacking).verdicts.assigned.any()


def test_one_document_is_enough():
    [rows] = label_documents([DOCUMENTS[9]], SUBJECTS).by_video().values()
    assert [(row.subject, row.source) for row in rows] == [("music", "transcript")]
    assert "melody" in rows[0].passage


def test_documents_without_any_text():
    assert not label_documents([Document("a"), Document("b")], SUBJECTS).verdicts.assigned.any()


@pytest.mark.parametrize("name", ["muziek", "музыка", "音乐"])
def test_subjects_in_another_language(name):
    assert best(Name(name), count=3) == {"test10", "test11", "train6"}


def test_a_description_says_what_a_name_does_not():
    assert best(Name("Shelf 12", "origami and paper folding")) == {"test16"}


def test_text_on_screen_counts():
    silent = Document("silent", shown="LEAGUE TABLE  football results  goal of the month")
    [row] = label_documents([*DOCUMENTS, silent], SUBJECTS).by_video()["silent"]
    assert (row.subject, row.source) == ("football", "screen-text")


def test_examples_teach_a_subject_whose_name_says_nothing():
    examples = [d._replace(labels=("X7",) * ("cooking" in d.labels)) for d in DOCUMENTS[3:]]
    assert best(Name("x7"), DOCUMENTS[:3], examples=examples) == {"test3"}
    with pytest.raises(UserError, match="no training document"):
        best(Name("x8"), DOCUMENTS[:3], examples=examples)


def test_a_limit_for_each_document():
    loose, limited = (
        label_documents(DOCUMENTS, SUBJECTS, settings=Parameters(limit=limit)).verdicts.assigned
        for limit in (None, 1)
    )
    assert (loose.sum(axis=1).max(), limited.sum(axis=1).max()) == (2, 1)


def test_a_document_is_not_its_own_neighbour():
    terms = csr_array(np.array([[1, 0], [1, 0], [0, 1]], np.float32))
    means = neighbour_means(terms, np.empty((3, 0), np.float32), np.array([[1.0], [0.0], [1.0]]))
    assert means.ravel() == pytest.approx([0, 1, 0], abs=0.06)


def test_a_document_is_regressed_from_the_others_as_scikit_learn_does(monkeypatch):
    monkeypatch.setattr(neighbours, "_ANCHORS", 10)
    rng = np.random.default_rng(0)
    terms, values = rng.random((20, 6)), rng.random((20, 2))
    found = regressed(csr_array(terms), np.empty((20, 0)), values)
    for row in range(20):
        others = [anchor for anchor in range(0, 20, 2) if anchor != row]
        reference = KernelRidge().fit(terms[others], values[others] - values[::2].mean(axis=0))
        assert found[row] == pytest.approx(reference.predict(terms[[row]])[0])


def test_the_classifier_equals_scikit_learns():
    rng = np.random.default_rng(0)
    terms, vectors = rng.normal(0, 0.3, (2, 80, 3)).astype(np.float32)
    truth, rows = (terms + vectors)[20:, :2] > rng.normal(0.3, 0.3, (60, 2)), np.arange(20, 80)
    found = learning.learnt_log_odds(csr_array(terms), vectors, np.zeros((80, 2)), rows, truth)
    features = np.column_stack(
        [
            terms * learning._TERM_VARIANCE**0.5,
            vectors * learning._EMBEDDING_VARIANCE**0.5,
            np.full(80, learning._BIAS_VARIANCE**0.5),
        ]
    )
    for column in range(2):
        reference = LogisticRegression(fit_intercept=False).fit(features[rows], truth[:, column])
        assert found[:, column] == pytest.approx(reference.decision_function(features), abs=0.05)


def test_the_measures_equal_scikit_learns():
    rng = np.random.default_rng(0)
    scores, truth = rng.random((30, 3)), rng.random((30, 3)) < 0.3
    ids, names = [f"d{n}" for n in range(30)], ["a", "b c", "d"]
    answer = Verdicts(scores, scores > 0.6, [{}] * len(names)).answer(ids, names, 30)
    true = {name: [ids[n] for n in np.flatnonzero(truth[:, k])] for k, name in enumerate(names)}
    measures, _ = subject_scores(answer, true)
    assert measures["AP"] == pytest.approx(average_precision_score(truth, scores))
    assert measures["F1"] == pytest.approx(f1_score(truth, scores > 0.6, average="micro"))


def test_words_alone_beat_bm25_on_the_talks(data):
    talks = read_documents(data / "talks" / "docs.jsonl", labelled=True)
    talks = [talk for talk in talks if talk.split == "test"]
    subjects = read_names(data / "talks" / "labels.tsv")
    labels = label_documents(talks, subjects, settings=Parameters(meaning=False, expand=False))
    truth = [[subject.name in talk.labels for subject in subjects] for talk in talks]
    assert average_precision_score(truth, labels.verdicts.scores) > 0.47  # BM25: 0.437
