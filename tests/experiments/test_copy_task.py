import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import NO_REPORT
from copy_footage import FPS, film, photo, tune
from PIL import Image

from shotdex.errors import UserError
from shotdex.experiments.collection import Collection
from shotdex.experiments.copy_references import split_footage
from shotdex.experiments.planning import plan_runs
from shotdex.experiments.results import read_results
from shotdex.experiments.settings import CollectionSettings, RunEntry
from shotdex.experiments.sweeps import expand_runs
from shotdex.media.encode import write_video

HEADER = "query,file,start,end,transformation\n"
GIVEN = {"queries": "queries", "truth": "truth.csv"}


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    """`cat-short` is an excerpt of `cat`, and `twin` has the same bytes as `china`."""
    folder = tmp_path_factory.mktemp("copy task")
    for name in ("videos", "train", "queries"):
        (folder / name).mkdir()
    films = {
        "videos/cat": (cat := film("chelsea", 6, 1)),
        "videos/cat-short": cat[12:],
        "videos/china": film("china", 5, 2),
        "videos/coffee": film("coffee", 5, 3),
        "train/astronaut": (astronaut := film("astronaut", 4, 4)),
        "queries/1": cat[24:],
        "queries/2": astronaut[3:],
        "queries/black": np.zeros_like(cat[:24]),
    }
    for seed, (name, frames) in enumerate(films.items()):
        write_video(folder / f"{name}.mp4", frames, FPS, tune(6, seed) if "cat" in name else None)
    shutil.copy(folder / "videos/china.mp4", folder / "videos/twin.mp4")
    Image.fromarray(photo("flower")).save(folder / "train/flower.png")
    (folder / "pairs.csv").write_text("a,b\ncat,cat-short.mp4\n")
    (folder / "truth.csv").write_text(HEADER + "1,cat.mp4,2,6,cut\n2,,,,cut\nblack,,,,cut\n")
    return folder


def collection(footage, results, **copies):
    settings = CollectionSettings.check({"videos": "videos", "train": "train", "copies": copies})
    return Collection("c", settings, footage, results, drafts=None)


def plan(footage, results, run="mfh-nofa", parameters=None, **copies):
    runs = expand_runs({run: RunEntry.check(parameters or {})}, {})
    return plan_runs([collection(footage, results, **copies)], runs, asked_for=True)


def scores_in(results):
    with (results / "scores.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {(r["run"], r["measure"]): float(r["value"]) for r in rows if r["task"] == "copies"}


@pytest.mark.parametrize("seed", range(4))
def test_no_footage_is_on_both_sides_or_twice_among_the_references(footage, tmp_path, seed):
    posed = collection(footage, tmp_path, duplicates="pairs.csv", seed=seed)
    references, unrelated = split_footage(posed, "test", posed.settings.copies)
    assert len(unrelated) == 1
    assert sorted(Path(name).stem for name in references + unrelated) == ["cat", "coffee", "twin"]


def test_naming_a_file_unrelated_takes_its_whole_family_out(footage, tmp_path):
    posed = collection(footage, tmp_path, duplicates="pairs.csv", unrelated="cat-short")
    references, unrelated = split_footage(posed, "test", posed.settings.copies)
    assert (references, unrelated) == (["videos/coffee.mp4", "videos/twin.mp4"], ["videos/cat.mp4"])


def test_the_public_videos_keep_one_file_of_each_family(data, tmp_path):
    copies = {"duplicates": ["videos/manifest.tsv", "videos/copies.tsv"]}
    settings = CollectionSettings.check({"videos": "videos", "copies": copies})
    sides = split_footage(Collection("c", settings, data, tmp_path, None), "test", settings.copies)
    with (data / "videos/manifest.tsv").open() as file:
        family = {row["file"]: row["family"] for row in csv.DictReader(file, delimiter="\t")}
    kept = sorted(family[name] for side in sides for name in side)
    assert kept == sorted(set(family.values()) - {"-"})


@pytest.mark.parametrize(
    ("copies", "cause"),
    [
        ({"pictures": "gama"}, "'gama' is none of camcording"),
        ({"lengths": [30, 40]}, "at least 30 s"),
        ({"lengths": [5, 4]}, "shortest first"),
        ({"unrelated": "dog.mp4"}, "no file 'dog.mp4'"),
        ({"duplicates": "truth.csv"}, "no column is headed family"),
        ({"queries": "queries"}, "together"),
        (GIVEN | {"count": 3}, "`count` is for generated queries"),
        (GIVEN | {"queries": "videos"}, "both a query and a file of the collection"),
    ],
)
def test_wrong_settings_are_explained(footage, tmp_path, copies, cause):
    with pytest.raises(UserError, match=cause):
        plan(footage, tmp_path, **copies)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("9,cat,2,6,cut", "line 2: there is no query file '9'"),
        ("1,astronaut,2,6,cut", "line 2: astronaut is no readable file of the test part"),
        ("1,cat,2,6,cut\n1,china,0,2,blur", "line 3: query 1 has another transformation"),
        ("1,cat,50,150,cut", "line 2: cat lasts only 6"),
        ("1,cat,2,6,cut", "no transformation for 2.mp4"),
    ],
)
def test_wrong_truth_is_explained(footage, tmp_path, rows, cause):
    (table := tmp_path / "truth.csv").write_text(HEADER + rows)
    with pytest.raises(UserError, match=cause):
        plan(footage, tmp_path, queries="queries", truth=str(table))


def test_a_change_redoes_only_what_it_touches(footage, tmp_path_factory):
    def steps(parameters=None, **copies):
        [run] = plan(footage, tmp_path_factory.mktemp("plan"), parameters=parameters, **copies)
        return set(run.artifacts[0].upstream())

    def added(folders):
        return sorted(folder.split("/")[0] for folder in folders - before)

    before = steps(pictures="gamma", count=30)
    assert added(steps({"threshold": 0.6}, pictures="gamma")) == ["copy_scores"]
    assert added(steps(pictures="gamma", costs={"miss": 1})) == ["copy_scores"]
    more = added(steps(pictures=["mix", "gamma"]))
    assert more.count("copy_query_files") == 2  # 30 queries, 20 to a job
    assert "hash_functions" not in more


def test_given_queries_are_scored_against_the_test_part_alone(footage, workflow, tmp_path):
    posed = {"videos": ["videos/cat.mp4", "videos/china.mp4", "videos/twin.mp4"], "train": "train"}
    posed["copies"] = GIVEN | {"costs": {"miss": 1}}
    config = {"data": str(footage), "collections": {"c": posed}, "runs": {"default-copies": {}}}
    workflow(tmp_path, config, *NO_REPORT)
    scores = scores_in(tmp_path / "results")
    # Query 2 is of a training video: finding that would be a false alarm.
    assert scores["default-copies", "NDCR-nofa"] == 0
    assert scores["default-copies", "F1"] > 0.9
    assert scores["default-copies", "beta-nofa"] == 200_000
    run = (tmp_path / "results/runs/c/copies/default-copies.txt").read_text()
    assert "R 1 videos/cat.mp4 " in run and "T black 0" in run and "astronaut" not in run


def test_queries_with_sound_are_generated_where_the_truth_says(footage, workflow, tmp_path):
    copies = {"count": 2, "pictures": "gamma", "sounds": "mp3", "lengths": [3, 3]}
    copies |= {"duplicates": "pairs.csv", "unrelated": "coffee"}
    collections = {"c": {"videos": "videos", "copies": copies}}
    config = {"data": str(footage), "collections": collections, "runs": {"default-copies": {}}}
    workflow(tmp_path, config, *NO_REPORT)
    [result] = read_results(tmp_path / "results/plan.json")
    assert result.summary["topic_scores"] == {"gamma+mp3": 0}
    assert result.summary["outcomes"]["gamma+mp3"]["copies"] == 2
    assert result.scores["F1"] > 0.85


def test_a_small_library_is_searched_by_hashes(footage, shotdex, tmp_path):
    options = ["--method", "mfh-nofa", "--library", tmp_path / "library", "--format", "json"]
    shotdex("index", footage / "videos", "--only", "shots", *options[2:])
    early = shotdex("copies", footage / "queries", *options, check=False)
    assert early.code and "shotdex index --method mfh-nofa" in early.err

    shotdex("index", *options)
    done = shotdex("copies", footage / "queries", footage / "videos/twin.mp4", *options, "--all")
    found = {Path(row["query"]).stem: row for row in done.rows}
    assert found.keys() == {"1", "2", "twin"}  # black has no keyframe
    assert (Path(found["twin"]["video"]).name, found["twin"]["score"]) == ("china.mp4", 1)
    assert Path(found["1"]["video"]).name.startswith("cat")
    assert found["2"]["score"] < min(0.5, found["1"]["score"])
    assert "crops" in done.err

    paths = [footage / "videos" / name for name in ("coffee.mp4", "china.mp4")]
    rows = shotdex("copies", *paths, *options).rows  # a file is no copy of itself
    assert [Path(row["video"]).name for row in rows] == ["twin.mp4"]


def test_the_sample_runs_every_copy_method(sample_run):
    scores = scores_in(sample_run.results)
    assert scores["default-copies", "NDCR-nofa"] == 0
    assert scores["mfh-balanced", "missed"] < min(1, scores["mfh-nofa", "missed"])
    assert scores["mfh-nofa", "beta-nofa"] == 20_000
    page = (sample_run.results / "report.html").read_text()
    assert "DET curves" in page and "mfh-nofa against the median and the best" in page
