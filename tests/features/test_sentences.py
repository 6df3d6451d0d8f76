import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from shotdex.library.settings import Text
from shotdex.models.pieces import StoredPieces
from shotdex.models.sentences import SentenceEncoder
from shotdex.models.source import resolve_model


@pytest.fixture(scope="module")
def encoder():
    return SentenceEncoder(resolve_model(Text().sentence_model), 1)


def test_meaning_crosses_languages(encoder):
    english = encoder.texts(["the dog is barking", "prices have risen", "it is raining"])
    for number, text in enumerate(["Der Hund bellt", "los precios han subido", "正在下雨"]):
        assert np.argmax(english @ encoder.query(text)) == number


def test_stored_pieces_give_the_whole_tokenizers_ids(encoder):
    whole = Tokenizer.from_file(str(encoder.folder / "tokenizer.json"))
    pieces = StoredPieces(encoder.folder / "pieces.sqlite")

    @settings(deadline=None, derandomize=True)
    @given(st.text() | st.sampled_from(["Ｆull  width, naïve 今天", "many words " * 200]))  # noqa: RUF001
    def agree(text):
        assert pieces.token_ids(text) == whole.encode(text).ids

    agree()
