import shutil

import numpy as np
import pytest
from media_makers import pan, photo_path, write_shots, write_video

from shotdex.inputs.topics import Example, Topic
from shotdex.library.library import Library
from shotdex.search import scoring
from shotdex.search.confidence import LIKELY
from shotdex.search.searcher import Searcher
from shotdex.search.variety import spread


@pytest.fixture(scope="module")
def library(tmp_path_factory, shotdex):
    folder = tmp_path_factory.mktemp("footage")
    write_shots(folder / "mixed.mp4", "coffee", "rocket", "astronaut", "china", "motorcycle_left")
    write_shots(folder / "interview.mp4", *["chelsea", "brick"] * 6)
    write_video(folder / "flower.mkv", pan("flower", 50))
    shutil.copy(folder / "flower.mkv", folder / "flower again.mkv")
    shotdex("index", folder, "--library", folder / "library", "--only", "shots,pictures")
    return Library(folder / "library")


@pytest.fixture(scope="module")
def searcher(library):
    return Searcher(library)


def where(hit):
    return hit.video.rpartition("/")[2], hit.start, hit.end


def test_words_find_the_file_and_time(shotdex, library):
    rows = shotdex(
        "search", "a rocket lifting off", "--library", library.folder, "--format=json"
    ).rows
    assert (rows[0]["video"].endswith("mixed.mp4"), rows[0]["start"], rows[0]["end"]) == (
        True,
        2,
        4,
    )
    scores = [row["score"] for row in rows]
    assert len(rows) == 10 and scores == sorted(scores, reverse=True)


def test_topics_get_their_own_rows_by_default_and_by_a_named_run(shotdex, library, tmp_path):
    (topics := tmp_path / "topics.txt").write_text("7 a cup of coffee\n8 a motorcycle\n")
    words = ["search", "--topics", topics, "--top", 1, "--library", library.folder, "--format=json"]
    assert [(row["query"], row["start"]) for row in shotdex(*words).rows] == [("7", 0), ("8", 8)]

    unbuilt = shotdex(*words, "--method", "best-frame", check=False)
    assert "run `shotdex index --method best-frame" in unbuilt.err
    shotdex("index", "--method", "best-frame", "--library", library.folder)
    rows = shotdex(*words, "--method", "best-frame").rows
    assert [(row["query"], row["start"]) for row in rows] == [("7", 0), ("8", 8)]


def test_examples_alone_and_with_words(searcher, tmp_path, monkeypatch):
    def best(text, *examples):
        return where(searcher.search([Topic("1", text, examples)], 1)[0])

    assert best("", Example(photo_path("astronaut"))) == ("mixed.mp4", 4, 6)
    clip = write_shots(tmp_path / "clip.mp4", "china", "coffee")
    assert best("", Example(clip, 0, 1.5)) == ("mixed.mp4", 6, 8)
    assert best("a drink", Example(clip)) == ("mixed.mp4", 0, 2)
    with monkeypatch.context() as patch:  # an example is decoded once, until it changes
        patch.delattr("shotdex.search.examples.example_pictures")
        assert best("a temple", Example(clip)) == ("mixed.mp4", 6, 8)
    assert best("", Example(write_shots(clip, "rocket"))) == ("mixed.mp4", 2, 4)


def test_repeats_sink_below_other_likely_hits_and_no_further():
    scores, vectors = np.array([9, 8.9, 8.8, 8, 6, 5]), np.eye(3)[[0, 0, 0, 1, 2, 2]]
    picked, lowered = spread(
        scores, vectors, np.zeros(6), 6, np.full(6, 4), (0.85, 0.95), is_likely=scores > 7
    )
    assert picked == [0, 3, 1, 2, 4, 5] and lowered == sorted(lowered, reverse=True)


def test_the_repeat_penalty_spares_an_examples_source(searcher):
    def scores(topic, variety):
        return [hit.score for hit in searcher.search([topic], 6, variety)]

    by_words, by_example = Topic("1", "a cat"), Topic("1", "", (Example(photo_path("chelsea")),))
    assert scores(by_words, variety=True)[1] < scores(by_words, variety=False)[1]
    assert scores(by_example, variety=True) == scores(by_example, variety=False)


@pytest.mark.parametrize(
    ("present", "absent"),
    [
        ("a rocket", "a giraffe"),
        ("Ein Motorrad.", "Ein Zug."),
        ("宇航员", "长颈鹿"),
        ("КОФЕ", "ЖИРАФ"),
    ],
)
def test_confidence_tells_what_is_there_from_what_is_not(searcher, present, absent):
    there, missing = searcher.search([Topic("1", present), Topic("2", absent)], 1)
    assert there.confidence >= LIKELY > missing.confidence


def test_the_table_sets_unlikely_hits_apart_and_rows_keep_them(shotdex, library):
    def search(*words):
        return shotdex("search", *words, "--library", library.folder)

    likely, rest = search("a rocket").out.split("Less likely:")
    assert len(likely.split()) == 2 * 7 and len(rest.strip().splitlines()) == 1 + 9
    assert search("a giraffe").out.startswith("Nothing likely was found.")
    assert len(search("a giraffe", "--format=json").rows) == 10


def test_filters_alone_list_shots_in_order(shotdex, library):
    words = ["search", "file:mixed", "--top", 3, "--library", library.folder, "--format=json"]
    rows = shotdex(*words).rows
    assert [(row["start"], row["confidence"]) for row in rows] == [(0, None), (2, None), (4, None)]


def test_blending_buries_no_short_shot():
    weights = scoring.Weights.of("books on a shelf", caption_gain=0.12)
    buried, fitting = weights.scores(np.array([0.12, 0.09]), np.array([0.05, 0.09]), np.zeros(2))
    assert buried > fitting
    assert scoring.Weights.of("书架上的一些旧书本", 0.12) == scoring.Weights.of(
        "old books on a shelf", 0.12
    )


def test_identical_files_are_listed_under_each_path(searcher):
    hits = searcher.search([Topic("1", "a flower")], 2)
    assert {where(hit)[0] for hit in hits} == {"flower.mkv", "flower again.mkv"}


def test_the_scorer_equals_its_plain_definition(monkeypatch):
    monkeypatch.setattr(scoring, "_BLOCK", 7)
    random = np.random.default_rng(0)
    vectors, generic = random.normal(size=(2, 40, 16)).astype(np.float32)
    videos, times = np.repeat([0, 1], 20), np.sort(random.uniform(0, 90, (2, 20))).ravel()
    sentence, expected = generic[0] + 1, []
    for vector, video, time in zip(vectors, videos, times, strict=True):
        blend = vector + vectors[(videos == video) & (abs(times - time) <= 15)].mean(axis=0)
        blend /= np.linalg.norm(blend)
        appeal = np.sort(generic @ blend)[-scoring.NEAREST_GENERIC :].mean()
        expected.append(blend @ sentence - scoring.HUBNESS_WEIGHT * appeal)
    scorer = scoring.fit_scorer(vectors, videos, times, generic)
    assert scorer.scores(vectors @ sentence, scoring.Weights()) == pytest.approx(expected, abs=1e-4)
