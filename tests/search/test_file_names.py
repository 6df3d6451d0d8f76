import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from shotdex.library.library import Library
from shotdex.search.file_names import FileNames
from shotdex.search.score_fusion import Similarity
from shotdex.upkeep import add_and_scan

NAMES = [
    "IMG_2041.png",
    "IMG_2042.png",
    "DSC00017.png",
    "beach-sunset_take03.png",
    "harbourCraneBBCNews.png",
    "McDonald interview.png",
    unicodedata.normalize("NFD", "Müller.Straße.png"),
    "臺灣夜市.png",
    "Ёлки 2019.png",
    "location.png",
    *(f"wedding_{number}.png" for number in range(5)),
    *(f"card{number}/C0001.png" for number in range(5)),
]


def scanned(folder, names):
    for shade, name in enumerate(names):
        (path := folder / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (32, 32), shade).save(path)
    add_and_scan(library := Library(folder / "library", create=True), [folder / "files"])
    return library


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    return FileNames(scanned(tmp_path_factory.mktemp("names"), NAMES).catalogue)


def found(names, words, *phrases):
    return [moment.text for moment in names.moments(words, phrases, None, 100)]


@pytest.mark.parametrize(
    ("words", "number"),
    [
        *((typed, 0) for typed in ("IMG_2041", "img 2041", "img2041", "2041")),
        *((typed, 2) for typed in ("DSC00017", "dsc 17")),
        *((typed, 3) for typed in ("sunsets on the beach", "beach take 3", "BeachSunset")),
        *((typed, 4) for typed in ("crane", "bbc news", "harbourcrane")),
        ("mcdonald", 5),
        ("mueller strasse", 6),
        ("台湾", 7),
        ("елка", 8),
    ],
)
def test_a_name_is_found_by_its_words(names, words, number):
    assert found(names, words) == [NAMES[number]]


@pytest.mark.parametrize("words", ["png", "cat", "files", "a dog on a beach", "204", "!!!"])
def test_a_part_of_a_word_or_of_the_query_is_no_match(names, words):
    assert not found(names, words)


def test_a_whole_name_comes_first_and_says_what_matched(names):
    best, *_ = names.moments("IMG_2042.png", (), None, 100)
    assert (best.text, best.source, best.words) == ("IMG_2042.png", "file-name", "IMG 2042 png")


def test_phrases_exclusions_and_filters(names):
    assert found(names, "beach sunset", "beach sunset") == [NAMES[3]]
    assert not found(names, "sunset beach", "sunset beach")
    [beach] = names.moments("beach", (), None, 100)
    assert names.videos_named("sunsets", {beach.video, "other"}) == {beach.video}
    assert not names.moments("beach", (), {"other"}, 100)


def test_a_word_in_many_names_counts_for_less_unless_it_is_a_serial_name(names):
    def scores(words):
        return [moment.similarity.score() for moment in names.moments(words, (), None, 100)]

    one_word = Similarity("title", 1, 1, 1, 1, None).score()
    assert scores("crane") == [one_word]
    assert len(scores("wedding")) == 5 and 0 < max(scores("wedding")) <= one_word / 2
    assert len(scores("C0001")) == 5 and min(scores("C0001")) > one_word


def test_a_reel_is_found_among_names_with_the_same_letters_and_numbers(tmp_path):
    library = scanned(tmp_path, ["A001_C002_0714.png", *(f"A{n}_C1.png" for n in range(2, 9))])
    best, *others = FileNames(library.catalogue).moments("A001", (), None, 5)
    assert best.text == "A001_C002_0714.png"
    assert all(best.similarity.score() > 2 * other.similarity.score() for other in others)


def test_a_rename_is_followed(tmp_path):
    library = scanned(tmp_path, ["draft.png"])
    names = FileNames(Library(library.folder).catalogue)
    assert found(names, "draft")
    (tmp_path / "files" / "draft.png").rename(tmp_path / "files" / "final.png")
    add_and_scan(library, [])
    assert (found(names, "draft"), found(names, "final")) == ([], ["final.png"])


def test_a_removed_file_s_name_is_not_found(tmp_path, shotdex):
    library = scanned(tmp_path, ["private.png", "public.png"])
    shotdex("remove", tmp_path / "files" / "private.png", "--library", library.folder)
    names = FileNames(library.catalogue)
    assert (found(names, "private"), found(names, "public")) == ([], ["public.png"])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(NAMES) | st.text(st.characters(), max_size=3), max_size=3))
def test_any_query_gives_words_of_a_name(names, pieces):
    typed = " ".join(pieces)
    for moment in names.moments(typed, pieces[:1], None, 9) + names.moments(typed, (), None, 9):
        assert all(word in moment.text for word in moment.words.split())
