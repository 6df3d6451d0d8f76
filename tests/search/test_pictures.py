import shutil

import numpy as np
import pytest
from media_makers import pan, photo_path, write_shots, write_video

from shotdex.inputs.topics import Example, Topic
from shotdex.library.library import Library
from shotdex.search import scoring
from shotdex.search.searcher import Searcher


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


def test_one_scene_does_not_fill_the_page(searcher):
    def cats(variety):
        hits = searcher.search([Topic("1", "a cat")], 6, variety)
        return [where(hit)[0] == "interview.mp4" and hit.start % 4 == 0 for hit in hits]

    assert cats(variety=False) == [True] * 6
    assert cats(variety=True)[0] and sum(cats(variety=True)) <= 3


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
    assert scorer.scores(vectors @ sentence) == pytest.approx(expected, abs=1e-4)
