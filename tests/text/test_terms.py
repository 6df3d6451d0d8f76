import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from shotdex.indexes.analysis import Analyser, main_language
from shotdex.indexes.terms import TermIndex

DOCUMENTS = [
    {"title": "Volcanoes", "body": "The volcano erupted, and the eruption buried a town."},
    {"title": "A town", "body": "Bakers of the town"},
    {"body": "Nothing erupts here"},
]


@pytest.mark.parametrize(
    ("language", "query", "text"),
    [
        ("english", "running dog", "The DOGS' owner runs"),
        ("english", "cafe anna", "Anna\u2019s Café"),
        ("french", "eau", "de l'eau"),
        ("german", "STRASSE", "die Straßen"),
        ("english", "книга", "много книги"),
        ("english", "किसान", "किसानों को"),
        ("english", "人工智能", "今天讨论人工智能的影响"),
        ("english", "猫", "我的猫很可爱"),
        ("english", "학교", "학교에서"),
    ],
)
def test_a_query_finds_other_forms_of_its_words(language, query, text):
    analyser = Analyser(language)
    assert set() < set(analyser.terms(query)) <= set(analyser.terms(text))


def test_stop_words_are_dropped():
    assert Analyser().terms("It's the end, isn't it?") == ["end"]


@given(st.text())
def test_words_point_into_the_text(text):
    assert all(0 <= w.start < w.end <= len(text) for w in Analyser().words(text))


def test_main_language():
    assert main_language(["Het is niet de eerste keer dat ik op een fiets zit"]) == "dutch"
    assert main_language([]) == "english"


def test_counts_agree_with_scikit_learn(tmp_path):
    TermIndex.build(iter(DOCUMENTS), ["title", "body"], Analyser()).save(tmp_path)
    index = TermIndex.load(tmp_path)
    reference = CountVectorizer(analyzer=Analyser().terms)
    counts = reference.fit_transform(" ".join(d.values()) for d in DOCUMENTS).toarray()
    assert [index.term(n) for n in range(counts.shape[1])] == [*reference.get_feature_names_out()]
    assert (index.field().matrix.toarray() == counts).all()
    assert (index.field().lengths == counts.sum(axis=1)).all()
    assert (index.field().document_frequencies == (counts > 0).sum(axis=0)).all()


def test_bm25_by_hand():
    index = TermIndex.build(DOCUMENTS, ["title", "body"], Analyser())
    # Bodies have 5, 2 and 2 terms; two hold "town" once.
    expected = [math.log(1.6) * 2.2 / (1 + 1.2 * (0.25 + 0.75 * n / 3)) for n in (5, 2)]
    assert index.field("body").bm25("towns unheardof") == pytest.approx([*expected, 0])
    documents, counts = index.field({"title": 3, "body": 1}).postings("town")
    assert (documents.tolist(), counts.tolist()) == ([0, 1], [1, 4])


@pytest.mark.parametrize("documents", [[], [{"body": "the"}]])
def test_an_index_without_terms(documents, tmp_path):
    TermIndex.build(documents, ["body"], Analyser()).save(tmp_path)
    assert np.array_equal(TermIndex.load(tmp_path).field().bm25("town"), np.zeros(len(documents)))


@pytest.mark.parametrize(
    ("old", "places", "new"),
    [
        (["red tram", "extraordinarily secret", "tram tram"], [2, -1, 0], ["blue tram"]),
        (["red tram"], [-1], []),
        (["red tram"], [0], []),
        ([], [], ["red tram"]),
        ([], [], []),
    ],
)
def test_joined_indexes_equal_one_built_whole(old, places, new):
    def built(texts):
        return TermIndex.build([{"text": text} for text in texts], ["text"], Analyser())

    texts = {place: text for place, text in zip(places, old, strict=True) if place >= 0}
    free = [place for place in range(len(texts) + len(new)) if place not in texts]
    texts |= dict(zip(free, new, strict=True))
    parts = [(built(old), np.array(places, int)), (built(new), np.array(free, int))]
    joined, whole = TermIndex.joined(parts), built(map(texts.get, sorted(texts)))
    assert joined.vocabulary.tobytes() == whole.vocabulary.tobytes()
    assert [a.tolist() for a in joined.fields["text"]] == [a.tolist() for a in whole.fields["text"]]
