import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from shotdex.errors import UserError
from shotdex.published.waseda.bank import normalised
from shotdex.published.waseda.method import product
from shotdex.published.waseda.selection import Selector, parse_query
from shotdex.published.waseda.words import query_words

# The paper's example, "a person jumping": five concepts by shots A and B.
SCORES = np.array([[0.748, 0.753], [0.093, 0.1], [0.143, 0.127], [0.627, 0.318], [0.278, 0.112]])
WORDS = [[0, 1, 2], [3, 4]]
POOLINGS = st.sampled_from(["all", "best-per-word", "mean-per-word"])
NAMES = [
    *("Person", "Single_Person", "Young_Person", "Long_Jump", "High_Jump", "horse riding"),
    *("bicycle, bike", "guitar", "video game", "playing cards", "Tinca tinca", "mountain"),
]


@pytest.mark.parametrize(
    ("pooling", "factors", "expected", "digits"),
    [
        ("all", 5, [0.001734, 0.000341], 6),
        ("all", 1, [0.2804, 0.2025], 4),
        ("best-per-word", 2, [0.4690, 0.2395], 4),
        ("mean-per-word", 2, [0.1484, 0.0702], 4),
    ],
)
def test_the_worked_example(pooling, factors, expected, digits):
    a, b = product(SCORES, WORDS, pooling)
    assert a > b and np.round(np.power([a, b], factors), digits).tolist() == expected


@given(POOLINGS, st.integers(0, 4), st.floats(0, 0.2))
def test_raising_a_score_never_lowers_the_final(pooling, concept, rise):
    raised = SCORES + rise * (np.arange(5) == concept)[:, None]
    assert (product(raised, WORDS, pooling) >= product(SCORES, WORDS, pooling)).all()


@given(POOLINGS, st.permutations(range(5)))
def test_the_order_of_concepts_is_irrelevant(pooling, order):
    words = [[order.index(concept) for concept in word] for word in reversed(WORDS)]
    np.testing.assert_allclose(
        product(SCORES[order], words, pooling), product(SCORES, WORDS, pooling)
    )


def test_a_concept_counts_once():
    assert product(SCORES, [*WORDS, [0]], "all").tolist() == product(SCORES, WORDS, "all").tolist()


def test_scores_are_max_pooled_and_span_the_collection():
    outputs = np.array([[-2, 7], [6, 7], [0, 7], [2, 7]], np.float32)
    scores = normalised(outputs, np.array([0, 0, 1, 3]), 4)
    np.testing.assert_allclose(scores, [[1, 1e-6, 0, 1 / 3], [1, 1, 0, 1]], rtol=1e-6)


def test_an_item_is_pooled_over_ten_evenly_spaced_frames():
    outputs = np.array([[n % 2 * 9] for n in range(19)] + [[5]], np.float32)
    assert normalised(outputs, np.array([0] * 19 + [1]), 2).argmax() == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a person jumping", [("person", None), ("jump", None)]),
        (
            "Men playing an old guitar",
            [("man", None), ("play", "guitar"), ("old", None), ("guitar", None)],
        ),
        ("she rides a horse", [("ride", "horse"), ("horse", None)]),
        ("dogs running in a building", [("dog", None), ("run", None), ("building", None)]),
    ],
)
def test_lemmas_and_the_objects_of_verbs(text, expected):
    assert [word[1:] for word in query_words(text)] == expected


@pytest.fixture(scope="module")
def choose(data):
    words = (data / "wordvectors" / "words.txt").read_text().splitlines()
    vectors = KeyedVectors(300)
    vectors.add_vectors(words, np.load(data / "wordvectors" / "vectors.f16.npy"))
    selector = Selector(NAMES, vectors, 0.7)

    def chosen(text, phrases=False, **overruled):
        choices = selector.choose(parse_query(text, overruled), phrases)
        return {word: {NAMES[n]: cosine for n, cosine in found.items()} for word, found in choices}

    chosen.vectors = vectors
    return chosen


def test_the_papers_query_chooses_the_papers_concepts(choose):
    chosen = choose("Find shots of a person jumping")
    assert {word: set(found) for word, found in chosen.items()} == {
        "person": set(NAMES[:3]),
        "jump": set(NAMES[3:5]),
    }
    assert chosen["person"]["Person"] == 1
    expected = choose.vectors.n_similarity(["jump"], ["long", "jump"])
    assert chosen["jump"]["Long_Jump"] == pytest.approx(expected, abs=0.02)


def test_a_word_without_a_concept_is_reported(choose):
    assert choose("qwzx of democracy") == {"qwzx": {}, "democracy": {}}


def test_a_phrase_keeps_a_transitive_verb_from_the_wrong_concept(choose):
    assert "horse riding" in choose("riding a bicycle")["ride"]
    mended = choose("riding a bicycle", phrases=True)
    assert "horse riding" not in mended["ride bicycle"] and "bicycle, bike" in mended["bicycle"]
    assert choose("riding a horse", phrases=True)["ride horse"]["horse riding"] > 0.99


def test_the_user_overrules_a_word_in_the_query_or_in_the_settings(choose):
    expected = {"person": {}, "jump": {"mountain": None, "Tinca tinca": None}}
    assert choose("a person= jumping=Mountain+tinca_tinca") == expected
    assert choose("a person jumping", persons="", jump="mountain, tinca tinca") == expected
    with pytest.raises(UserError, match="no concept 'montain'; the closest are mountain"):
        choose("jump=montain")
