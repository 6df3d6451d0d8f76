import csv
import json

import pytest
from media_makers import write_shots

from shotdex.cli.main import main
from shotdex.location import workflow_folder

SAMPLE = workflow_folder() / "config" / "sample"
ON_SAMPLE = ("--subjects", SAMPLE / "subjects.txt", "--documents", SAMPLE / "documents.jsonl")

SUBTITLES = """1
00:00:00,100 --> 00:00:00,900
Good evening, and welcome.

2
00:00:06,000 --> 00:00:07,500
The orchestra plays music for piano and violin at tonight's concert.
"""


@pytest.fixture
def subjects(capsys):
    """Runs the command in this process; gives its rows, or its message if it fails."""

    def run(*words, output="json"):
        code = main(["subjects", *map(str, words), "--format", output])
        printed = capsys.readouterr()
        return printed.err if code else json.loads(printed.out) if output == "json" else printed.out

    return run


def test_all_lists_every_pair_and_the_default_only_those_assigned(subjects):
    everything = subjects(*ON_SAMPLE, "--all")
    assert len(everything) == 24 * 8
    assert subjects(*ON_SAMPLE) == [row for row in everything if row["assigned"]]
    assert all(row["passage"] for row in everything if row["assigned"])
    assert len(subjects(*ON_SAMPLE, "--top", 2, "--by", "document")) == 24 * 2


def test_a_named_run_with_another_limit(subjects):
    def farming(*more):
        rows = subjects(*ON_SAMPLE, "--method", "cut10", *more)
        return [row["id"] for row in rows if row["subject"] == "farming"]

    assert len(farming()) == 1
    assert set(farming("--limit", "none")) == {"test6", "test12", "train3"}


def test_a_title_that_starts_like_a_formula_stays_text(subjects, tmp_path):
    (path := tmp_path / "d.jsonl").write_text('{"id": "@a", "title": "=music(1), \\"live\\""}')
    printed = subjects(*ON_SAMPLE[:3], path, "--top", 1, "--by", "document", output="csv")
    [row] = csv.DictReader(printed.splitlines())
    assert (row["id"], row["title"], row["subject"]) == ("'@a", '\'=music(1), "live"', "music")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--method", "CUT3", "--train", SAMPLE / "documents.jsonl"), "learn nothing"),
        (("--method", "trained-subjects"), "needs --train"),
        (("--method", "default-search"), "not for subjects"),
        (("--translate",), "--translate does not apply to default-subjects"),
        (("--threshold", "3"), "threshold"),
        (("--stemmer", "elvish"), "no stemmer"),
    ],
)
def test_mistakes(subjects, words, message):
    assert message in subjects(*ON_SAMPLE, *words)


def test_a_library_with_a_subtitled_and_a_silent_video(shotdex, subjects, tmp_path):
    talk = write_shots(tmp_path / "videos" / "talk.mp4", "coffee", seconds=8, rate=5)
    talk.with_suffix(".srt").write_text(SUBTITLES)
    silent = write_shots(tmp_path / "videos" / "silent.mp4", "chelsea", rate=5)
    (listed := tmp_path / "subjects.txt").write_text("music\ncats\nrailways\n")
    library = ("--library", tmp_path / "library")
    shotdex("index", tmp_path / "videos", "--only", "pictures,subtitles", *library)

    music, cats = subjects("--subjects", listed, *library)
    assert (music["id"], music["video"], music["source"]) == (str(talk), str(talk), "subtitles")
    assert (music["start"], music["end"]) == (6.0, 7.5)
    assert (cats["subject"], cats["video"], cats["source"]) == ("cats", str(silent), "pictures")
    for without_pictures in (["--no-pictures"], ["--method", "CUT1"]):
        rows = subjects("--subjects", listed, *library, *without_pictures)
        assert [row["subject"] for row in rows] == ["music"]


def test_an_empty_library(subjects, tmp_path):
    assert "shotdex index" in subjects(*ON_SAMPLE[:2], "--library", tmp_path)


def test_an_experiment_without_videos_and_a_sweep(workflow, subjects, tmp_path):
    documents = {"documents": "documents.jsonl", "subjects": "subjects.txt", "validation": 0.5}
    runs = {"CUT4": {}, "fields": {"base": "CUT1", "field": ["asr", "meta"]}}
    config = {"data": str(SAMPLE), "collections": {"notes": documents}, "runs": runs}
    assert workflow(tmp_path, config).jobs["index_documents"] == 2  # one a part
    folder = tmp_path / "results" / "runs" / "notes" / "subjects"
    assert "cooking 0 test3 1 " in (folder / "CUT4.txt").read_text()
    assert "cooking 0 test4 1\n" in (folder / "all.truth").read_text()


def test_the_sample_scores_every_run_from_one_index(sample_run):
    with (sample_run.results / "scores.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["task"] == "subjects"]
    f1 = {row["run"]: float(row["value"]) for row in rows if row["measure"] == "F1"}
    # The sample's documents use their subjects' very words, so it cannot rank the methods.
    assert f1["default-subjects"] > 0.9
    assert all(f1[f"CUT{n}"] > 0 for n in range(1, 16))
    assert sample_run.jobs["index_documents"] == 2  # the second has the examples
    assert "Beside the paper" in (sample_run.results / "report.html").read_text()
