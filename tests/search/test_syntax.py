import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotdex.search.syntax import Conditions, parse_query


@pytest.mark.parametrize(
    ("typed", "words", "conditions"),
    [
        ("a well-known -5 degree day - not cold", "a well-known -5 degree day - not cold", {}),
        ("rocket “hot fire”", "rocket hot fire", {"phrases": ("hot fire",)}),
        ('dog -cat NOT "on a lead"', "dog", {"excluded": ("cat", "on a lead")}),
        ('a Folder:"My reels" -tag:car', "a", {"folders": ("My reels",), "not_tags": ("car",)}),
        ('a 12" record, tag: none', 'a 12" record, tag: none', {}),
    ],
)
def test_parsing(typed, words, conditions):
    assert parse_query(typed) == (words, Conditions(**conditions))


@given(st.text(alphabet='ab -":NOTtag\n'))
def test_any_text_is_a_query(typed):
    words, conditions = parse_query(typed)
    assert all(phrase in words for phrase in conditions.phrases)
