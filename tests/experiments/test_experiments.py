import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
import yaml
from conftest import NO_REPORT, ROOT
from media_makers import photo_path, write_shots

from shotdex.errors import UserError
from shotdex.experiments.sweeps import named_runs
from shotdex.notebook import LibraryView
from shotdex.workflow.config import Config
from shotdex.workflow.plan import plan_workflow

TOPICS = "1 a cup of coffee\n2 a cat\n3 a rocket\n"
JUDGMENTS = """topic,file,start,end
1,a.mp4,0,2
2,a.mp4,2,4
3,b.mp4,2,4
1,held.mp4,2,4
2,held.mp4,0,2
"""


def scores_of(folder):
    return pd.read_csv(folder / "results" / "scores.tsv", sep="\t")


def examples_in_the_manual(language, name="own-method.md"):
    page = (ROOT / "docs" / "guides" / name).read_text()
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def run_files(folder):
    files = (folder / "results" / "runs").rglob("*.*")
    return {path.name: path.read_bytes() for path in files if path.is_file()}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory, workflow):
    folder = tmp_path_factory.mktemp("sweep")
    write_shots(folder / "test" / "a.mp4", "coffee", "chelsea", "china")
    write_shots(folder / "test" / "b.mp4", "brick", "rocket")
    write_shots(folder / "validation" / "held.mp4", "chelsea", "coffee", "moon")
    (folder / "topics.txt").write_text(TOPICS)
    (folder / "judgments.csv").write_text(JUDGMENTS)
    collection = {"videos": "test", "validation": "validation"}
    collection |= {"topics": "topics.txt", "judgments": "judgments.csv"}

    def run(weights, place=folder, **options):
        runs = {"s": {"method": "search.pictures", "appeal_weight": weights}}
        config = {"data": str(folder), "collections": {"c": collection}, "runs": runs}
        return workflow(place, config, *NO_REPORT, **options)

    run.folder, run.first = folder, run([1000, 0])
    run.scores, run.files = scores_of(folder), run_files(folder)
    return run


def test_the_sweep_is_chosen_on_validation_and_scored_as_trec_eval_would(sweep):
    table = sweep.scores.query("measure == 'AP'").set_index(["part", "appeal_weight"])
    assert table.loc[("validation", 0), "value"] == 1 > table.loc[("validation", 1000), "value"]
    assert table.loc["test", "chosen"].to_dict() == {1000: False, 0: True}

    qrels = pytrec_eval.parse_qrel(sweep.files["all.truth"].decode().splitlines())
    assert {topic: len(shots) for topic, shots in qrels.items()} == {"1": 1, "2": 1, "3": 1}
    for weight in (0, 1000):
        run = pytrec_eval.parse_run(
            sweep.files[f"s@appeal_weight={weight}.txt"].decode().splitlines()
        )
        judged = pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate(run)
        expected = np.mean([topic["map"] for topic in judged.values()])
        assert table.loc[("test", weight), "value"] == pytest.approx(expected, abs=1e-6)
    models = json.loads(sweep.files["s@appeal_weight=0.json"])["models"]
    assert re.fullmatch("[0-9a-f]{40}", models["google/siglip2-base-patch16-224"])


def test_adding_a_value_computes_only_what_it_changes(sweep):
    assert (
        sweep.first.jobs["detect_shots_and_keyframes"] == sweep.first.jobs["embed_keyframes"] == 1
    )
    assert sweep.first.jobs["embed_topics"] == 1
    publishing = {"write_scores": 1, "write_truth": 1}
    for_each_part = {"rank_by_keyframes": 2, "score_rankings": 2, "write_ranking_run_file": 1}
    assert sweep([1000, 0, 0.5]).jobs == for_each_part | publishing
    assert sweep([1000, 0]).jobs == publishing
    assert run_files(sweep.folder) == sweep.files


def test_one_core_gives_the_same_bytes(sweep, tmp_path):
    sweep([1000, 0], tmp_path, cores=1)
    assert run_files(tmp_path) == sweep.files
    assert scores_of(tmp_path).equals(sweep.scores)


def test_given_shots_keyframes_transcripts_and_features_replace_ours(tmp_path, workflow):
    write_shots(tmp_path / "videos" / "7.mp4", "coffee", "china", "brick")
    (tmp_path / "reference").mkdir()
    (tmp_path / "reference" / "7.msb.csv").write_text("0,24\n25,49\n50,149\n")
    (tmp_path / "keyframes").mkdir()
    shutil.copy(photo_path("chelsea"), tmp_path / "keyframes" / "shot7_2_RKF.png")
    (tmp_path / "topics.txt").write_text("1 a cat\n2 coffee\n3 inflation figures\n")
    (tmp_path / "qrels.txt").write_text(
        "1 0 shot7_2 1\n2 0 shot7_1 1\n3 0 shot7_2 1\n3 0 shot9_9 0\n"
    )
    (tmp_path / "said.csv").write_text("file,start,end,text\n7,1.2,1.8,the inflation figures\n")
    (tmp_path / "mixed.py").write_text(examples_in_the_manual("python")[0])
    collection = {"videos": "videos", "shots": "reference", "keyframes": "keyframes"}
    collection |= {"topics": "topics.txt", "judgments": "qrels.txt", "transcripts": "said.csv"}
    config = {"collections": {"c": collection}} | yaml.safe_load(examples_in_the_manual("yaml")[0])

    def best_shots(run):
        lines = (tmp_path / "results" / "runs" / "c" / "search" / f"{run}.txt").read_text()
        return [line.split()[2] for line in lines.splitlines() if line.split()[3] == "1"]

    finished = workflow(tmp_path, config)
    assert (finished.jobs["own_mixed_count_words"], finished.jobs["own_mixed_rank"]) == (1, 3)
    assert "judged shot ids that the collection lacks (1): shot9_9" in finished.err
    assert best_shots("mixed@word_weight=1") == ["shot7_2", "shot7_1", "shot7_2"]
    library = LibraryView(tmp_path / "results" / "c" / "library")
    assert library.shots[["shot", "start", "end"]].values.tolist() == [
        ["shot7_1", 0, 1],
        ["shot7_2", 1, 2],
        ["shot7_3", 2, 6],
    ]

    # The same vectors, handed in under each other's ids.
    ids = ["shot7_3", "shot7_1", "shot7_2"]
    np.savez(tmp_path / "mine.npz", ids=ids, vectors=library.vectors[:3])
    collection["features"] = {"pictures": "mine.npz"}
    config["runs"] = {"best-frame": {}}
    workflow(tmp_path, config, *NO_REPORT)
    assert best_shots("best-frame")[:2] == ["shot7_1", "shot7_3"]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("colections: {}", "unknown key 'colections'; did you mean 'collections'?"),
        ("collections: {c: {videos: ., unit: clip}}", "setting collections.c.unit:"),
        ("collections: {c: {videos: ., validation: {topic: t}}}", "did you mean 'topics'?"),
        ("collections: {c: {videos: nowhere}}", "nowhere is not there"),
        ("collections: {c: {videos: ., captions: c.csv}}", "line 2: the collection has no file"),
    ],
)
def test_a_wrong_configuration_names_its_fault(tmp_path, monkeypatch, config, cause):
    monkeypatch.chdir(tmp_path)
    shutil.copy(photo_path("coffee"), tmp_path)
    (tmp_path / "c.csv").write_text("file,caption\ntea.png,a cup\n")
    with pytest.raises(UserError, match=re.escape(cause)):
        plan_workflow(Config.check(yaml.safe_load(config) | {"runs": {"best-frame": {}}}))


def test_snakemake_gives_such_a_fault_in_one_line(tmp_path, workflow):
    failed = workflow(tmp_path, {"collections": {"c": {"videos": "nowhere"}}}, check=False)
    assert failed.code != 0 and "nowhere is not there" in failed.err
    assert "Traceback" not in failed.err


def test_the_first_run_scores_every_named_run_and_says_what_next(sample_run):
    scores = scores_of(sample_run.results.parent)
    assert set(scores["run"]) == set(named_runs())
    assert scores["smoke_test"].all()
    assert scores.query("run == 'default-search' and measure == 'AP'")["value"].item() > 0.9
    assert "smoke test" in (sample_run.results / "report.html").read_text().lower()
    assert str(sample_run.results) in sample_run.err and "shotdex index FOLDER" in sample_run.err


def test_a_second_run_does_nothing_and_snakemakes_report_works(sample_run, workflow):
    folder = sample_run.results.parent
    assert workflow(folder).jobs == {}
    workflow(folder, None, "--report", "snakemake.html")
    assert "scores.tsv" in (folder / "snakemake.html").read_text()


def test_the_notebook_example(sample_run, monkeypatch):
    monkeypatch.chdir(sample_run.results.parent)
    names = {}
    exec(examples_in_the_manual("python", "notebook.md")[0], names)
    assert names["lengths"].min() >= 0 and len(names["vectors"]) == len(names["library"].keyframes)
    assert "coffee" in names["nearest"]["video"].iloc[1]
    assert names["pixels"].shape[2] == 3
    assert "coffee" in names["hits"]["video"][0]
