from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotdex.errors import UserError
from shotdex.search.notes import notes_on
from shotdex.search.syntax import FILTERS, NAMES, Conditions, parse_query


@pytest.mark.parametrize(
    ("typed", "words", "conditions"),
    [
        ("a well-known -5 degree day - not cold", "a well-known -5 degree day - not cold", {}),
        ("rocket “hot fire”", "rocket hot fire", {"phrases": ("hot fire",)}),
        ('dog -cat NOT "on a lead"', "dog", {"excluded": ("cat", "on a lead")}),
        ('a Folder:"My reels" -tag:car', "a", {"folders": ("My reels",), "not_tags": ("car",)}),
        ('a 12" record, tag: none', 'a 12" record, tag: none', {}),
        ('NOT Camera:"EOS R5" dog', "dog", {"on_files": (("camera", "EOS R5", False),)}),
        ("length>5 a length: <= 9", "a", {"on_shots": (("length", ">5", 1), ("length", "<=9", 1))}),
        ("tag:cat AND tag:dog cats AND dogs", "cats AND dogs", {"tags": ("cat", "dog")}),
        ("猫 length\uff1a>5", "猫", {"on_shots": (("length", ">5", True),)}),
        ('"note:this" is said', "note:this is said", {"phrases": ("note:this",)}),
    ],
)
def test_parsing(typed, words, conditions):
    assert parse_query(typed) == (words, Conditions(**conditions))


@pytest.mark.parametrize(
    "typed",
    [
        "the clock at 12:30",
        "Mission: Impossible",
        "a 16:9 screen, John3:16",
        "https://example.org/a?b=c:d www.example.org:8080 mailto:a@example.org",
        r"C:\clips std::map smile:) wait:",
        "他说:你好",
        "a tagline, dates and filed lengths",
    ],
)
def test_ordinary_text_stays_words(typed):
    assert parse_query(typed) == (typed, Conditions())


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("a dog colour:red", "unknown filter colour:; the filters are folder, tag, length"),
        ("size:+5", "unknown filter size:"),
        ("cat,duration:>10", "put a space before duration:"),
        ("(tag:cat)", "no brackets"),
        ("movement:pan OR movement:tilt", "for either value"),
        ("durration:>10", "did you mean duration:"),
        ("-Lenght:>10", "did you mean length:"),
        ("year:2020", "did you mean date:"),
        ('place:"New York"', "unknown filter place:"),
        ("длина:>5", "unknown filter длина:"),
        ("duration:long", "cannot read duration:long; write it as in duration:>60"),
        ("a dog duration:", "needs a value"),
        ('file:"" dog', "needs a value"),
        ('camera:"EOS R5', "not closed"),
        ("height:10.5", "cannot read"),
        ("length:9..2", "ends before it begins"),
        ("length:..", "cannot read"),
        ("fps:25,50", "cannot read"),
        ("fps:30/0", "cannot read"),
        ("date:2021-02-30", "no such date"),
        ("movement:spin", "movement:still, movement:pan"),
        ("date:21", "cannot read"),
    ],
)
def test_mistakes_are_named(typed, told):
    with pytest.raises(UserError, match=told):
        parse_query(typed)


@pytest.mark.parametrize(
    ("typed", "fitting", "others"),
    [
        ("duration:>60", [60.001], [60, 0]),
        ("duration:≤1:30", [90], [90.001]),
        ("duration:1.5m..1h", [90, 3600], [89.9, 3600.1]),
        ("duration:2..5MIN", [120, 300], [119, 301]),
        ("duration:30-2m", [30, 120], [29, 121]),
        ("duration:1m30s..", [90, 1e6], [89]),
        ("duration:10", [9.5, 10.4], [9.4, 10.5]),
        ("length:<500ms|>2,5", [0.499, 2.6], [0.5, 2.5]),
        ("height:>=1080p", [1080], [1079, float("nan")]),
        ("fps:30", [29.97, 30], [25, 60]),
        ("fps:29.97", [29.97], [30]),
        ("fps:24000/1001", [23.976], [24]),
        ("date:2019..2021", ["2019-01-01", "2021-12-31T23:59:59+09:00"], ["2022-01-01", ""]),
        ("date:2019-2021", ["2020-05-05"], ["2018-12-31"]),
        ("date:2020-6", ["2020-06-30T10:00:00"], ["2020-07-01"]),
        ("date:1935-06", ["1935", "1935-06"], ["1936", "1935-07"]),
        ("date:>2020", ["2021-01-01"], ["2020-12-31"]),
        ("date:<=2020-02", ["2020-02-29"], ["2020-03-01", ""]),
        ("date:1990s,unknown", ["1999-12-31", "1990", ""], ["2000-01-01"]),
        ('camera:"r5 CANON"', ["Canon EOS R5"], ["Canon EOS R6", ""]),
        ("camera:*pro|dji", ["Apple iPhone 12 Pro", "DJI FC220"], ["GoPro HERO9"]),
        ("file:CAFÉ", ["/a/old cafe\u0301.mp4"], ["/café/a.mp4"]),
        ("file:*.MOV", ["/a/b.mov"], ["/a/b.mov.mp4x/c.mp4"]),
        ("file:img_00??", ["/a/IMG_0012.mov"], ["/a/IMG_00123.mov"]),
        ("file:[x1]", ["/a/talk [x1].mp4"], ["/a/xx.mp4"]),
        ("file:day1/*.mp4", ["/a/day1/b.mp4"], ["/a/today1/b.mp4"]),
    ],
)
def test_what_a_value_fits(typed, fitting, others):
    _, conditions = parse_query(typed)
    [condition] = conditions.on_files + conditions.on_shots
    assert list(filter(FILTERS[condition.name].test(condition), fitting + others)) == fitting


def test_the_examples_that_errors_give_can_be_typed():
    for name, known in FILTERS.items():
        assert all(parse_query(f"{name}:{example}")[1].has_filters for example in known.examples)


@given(st.lists(st.sampled_from([*NAMES, *'ab -":<>=.,|/*[019ms\n²', "NOT ", ":", ".."])))
def test_any_text_is_a_query_or_a_clear_error(pieces):
    with suppress(UserError):
        words, conditions = parse_query("".join(pieces))
        assert all(phrase in words for phrase in conditions.phrases)


@given(st.sampled_from(list(FILTERS)), st.text("<>=.,-:|/*[]0129hms²٣e "))
def test_any_value_is_read_or_refused(name, value):
    with suppress(UserError):
        assert parse_query(f'{name}:"{value}"')[1].has_filters


@pytest.mark.parametrize(
    ("typed", "is_sound"),
    [
        *((t, True) for t in ("sound of rain", "Applause", "dog barking noise", "a loud bang")),
        *((t, True) for t in ("Regengeräusch", "bruit de la mer", "шум дождя", "下雨的声音")),
        *((t, False) for t in ("a sound engineer", "tree bark", "sheet music", "ultrasound scan")),
        *((t, False) for t in ('"the sound of silence"', "a father and son", "a dog")),
    ],
)
def test_a_query_for_a_sound_is_noted(typed, is_sound):
    assert ["Sounds cannot" in note for note in notes_on(*parse_query(typed))] == [True] * is_sound


def test_a_filter_with_a_space_is_noted():
    [note] = notes_on(*parse_query("a dog camera: sony"))
    assert "“camera: sony” was searched as words" in note
