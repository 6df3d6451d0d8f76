"""Rebuilding, tried as a Snakemake user would, on a copy of the source that the tests may edit."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml
from conftest import ROOT, Finished
from media_makers import photo, write_shots
from PIL import Image

from shotdex.notebook import load_artifact

PHOTOS = ("brick", "chelsea", "coffee")
RUN_FILES = "results/runs/photos/tags"
FROM_SOLVING_ON = {
    "solve_ljgl_coefficients",
    "propagate_ljgl_labels",
    "rank_by_ljgl",
    "draw_ljgl_regions",
    "score_rankings",
    "write_ranking_run_file",
    "write_scores",
}
METHOD = """import helper
from shared.steps import count
from shotdex.methods.part import Part
from shotdex.methods.steps import step

TASK = "tags"

@step()
def rank(job, part, counted):
    return {"1": [(Part(part).items[helper.BEST].id, 1.0)]}

def plan(run):
    return rank(part=run.part, counted=count(test=run.part, learnt=count(test=run.train)))
"""
SHARED = """import numpy as np
from shotdex.methods.part import Part
from shotdex.methods.steps import step

@step(".npy", name="counted", axes=("item",))
def count(job, test, learnt=None):
    return np.array([len(item.file) for item in Part(test).items])
"""


class Checkout:
    def __init__(self, folder):
        self.folder, self.source = folder / "work", folder / "source"
        for name in ("src", "rules", "scripts", "config", "envs", "profiles"):
            shutil.copytree(ROOT / name, self.source / name)
        shutil.copy(ROOT / "Snakefile", self.source)
        self.folder.mkdir()

    def python(self, *words):
        done = subprocess.run(
            [sys.executable, *words],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.source / "src")},
            capture_output=True,
            text=True,
        )
        return Finished(done.returncode, done.stdout, done.stderr, check=True)

    def snakemake(self, config, *words):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))
        snakefile = self.source / "Snakefile"
        return self.python(
            "-m", "snakemake", *words, "-s", snakefile, "-c2", "--configfile=config.yaml"
        )

    def stored(self):
        files = (path for path in (self.folder / "results").rglob("*") if path.is_file())
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """Its first run asks for one run file by name, and its second for the scores."""
    made, lines = Checkout(tmp_path_factory.mktemp("rebuilding")), ["file,concept"]
    for split, left in (("train", 0), ("test", 60)):
        (made.folder / split).mkdir()
        for name in PHOTOS:
            crop = Image.fromarray(photo(name)[:, left : left + 240])
            crop.save(made.folder / split / f"{name}.png")
            lines.append(f"{split}/{name}.png,{name}")
    (made.folder / "labels.csv").write_text("\n".join(lines))
    (made.folder / "mine.py").write_text(METHOD)
    (made.folder / "shared").mkdir()
    (made.folder / "shared" / "steps.py").write_text(SHARED)
    (made.folder / "helper.py").write_text("BEST = 0\n")
    made.config = {
        "collections": {"photos": {"videos": "test", "train": "train", "labels": "labels.csv"}},
        "runs": {"ljgl-1": {}, "mine": {"method": "mine.py"}},
    }
    made.first = made.snakemake(made.config, f"{RUN_FILES}/ljgl-1.txt")
    made.first_files = {path.stem for path in (made.folder / RUN_FILES).iterdir()}
    made.run = lambda *words: made.snakemake(made.config, "results/scores.tsv", *words).jobs
    made.run()
    return made


def test_a_run_file_asked_for_by_name_builds_that_run_alone(checkout):
    assert checkout.first_files == {"ljgl-1"}
    assert checkout.first.jobs["solve_ljgl_coefficients"] == 1
    assert not checkout.first.jobs.keys() & {"own_mine_rank", "write_scores", "write_report"}


def test_a_helpers_step_is_loaded_with_the_items_of_its_own_split(checkout, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    folders = {path.parent for path in checkout.folder.glob("results/**/artifacts/counted/*/*.npy")}
    made = [
        load_artifact(checkout.folder / "results", "photos", "mine", f"counted/{f.name}")
        for f in folders
    ]
    assert {each.items["file"][0] for each in made} == {"test/brick.png", "train/brick.png"}
    assert all(each.items["file"].str.len().tolist() == each.values.tolist() for each in made)


def test_forcing_a_rule_runs_what_follows_it(checkout):
    assert checkout.run("-R", "solve_ljgl_coefficients").keys() - {"write_truth"} == FROM_SOLVING_ON
    assert checkout.run() == {}


@pytest.mark.parametrize("module", ["method.py", "group_lasso.py"])
def test_editing_a_method_or_its_solver_runs_it_and_what_follows(checkout, module):
    path = checkout.source / "src" / "shotdex" / "published" / "ljgl" / module
    path.write_text(path.read_text() + "\nEDITED = True\n")
    assert checkout.run().keys() - {"write_truth"} == FROM_SOLVING_ON


def test_editing_a_users_helper_runs_their_method_alone(checkout):
    (checkout.folder / "helper.py").write_text("BEST = -1\n")
    jobs = checkout.run()
    assert jobs["own_mine_rank"] == jobs["score_rankings"] == jobs["write_ranking_run_file"] == 1
    assert PHOTOS[-1] in (checkout.folder / RUN_FILES / "mine.txt").read_text()


@pytest.mark.parametrize("name", ["ljgl-1.xml", "all.truth"])
def test_a_deleted_run_file_is_written_again(checkout, name):
    checkout.snakemake(checkout.config, "all", "--until", "write_scores")
    written = (path := checkout.folder / RUN_FILES / name).read_bytes()
    path.unlink()
    assert checkout.snakemake(checkout.config, "all").jobs and path.read_bytes() == written


def test_only_our_own_files_go_with_a_run_that_is_dropped(checkout):
    (notes := checkout.folder / RUN_FILES / "notes.json").write_text("{}")
    checkout.snakemake(checkout.config | {"runs": ["ljgl-1"]}, "results/scores.tsv")
    assert {path.stem for path in notes.parent.iterdir()} == {"ljgl-1", "all", "notes"}
    checkout.run()


def test_correcting_a_test_label_runs_no_method(checkout):
    with (checkout.folder / "labels.csv").open("a") as labels:
        labels.write("\ntest/brick.png,coffee")
    jobs = checkout.run()
    assert jobs["score_rankings"] == 2 and "gather_labelled_frames" not in jobs


def test_a_job_refuses_code_that_was_edited_after_planning(checkout):
    output = next(checkout.folder.glob("results/*/library/artifacts/own_mine_rank/*/output.json"))
    before = (helper := checkout.folder / "helper.py").read_text()
    helper.write_text("BEST = 1\n")
    with pytest.raises(AssertionError, match="was edited after this run began"):
        checkout.python(checkout.source / "scripts" / "run_own_step.py", output, "1")
    helper.write_text(before)


def test_editing_the_decoder_decodes_nothing_again(checkout):
    path = checkout.source / "src" / "shotdex" / "shots" / "batch.py"
    path.write_text(path.read_text() + "\nEDITED = True\n")
    assert "detect_shots_and_keyframes" not in checkout.run()


def test_a_dry_run_of_an_experiment_changes_nothing(checkout):
    before = checkout.stored()
    Image.fromarray(photo("moon")).save(added := checkout.folder / "test" / "moon.png")
    changed = checkout.config | {"runs": {"ljgl-1": {"gamma": 0.5}}}
    planned = checkout.snakemake(changed, "all", "-n").out
    for flag in ("--sum", "--unlock"):
        checkout.snakemake(changed, flag)
    added.unlink()
    assert "rule detect_shots_and_keyframes" in planned
    assert "rule solve_ljgl_coefficients" in planned
    assert checkout.stored() == before


def test_a_dry_run_of_a_library_changes_nothing(tmp_path):
    made = Checkout(tmp_path)
    write_shots(made.folder / "videos" / "a.mp4", "coffee")
    made.snakemake({"videos": "videos"}, "all", "--until", "join_shot_table")
    before = made.stored()
    write_shots(made.folder / "videos" / "b.mp4", "chelsea")
    planned = made.snakemake({"videos": "videos", "keyframes": {"size": 200}}, "all", "-n").out
    assert planned.count("rule detect_shots_and_keyframes") == 2
    assert made.stored() == before
    assert made.python("-m", "shotdex", "shots", "--library", "results/library").err == ""
