"""Slips in a researcher's own method are named, and before any work is done where they can be."""

import shutil
from pathlib import Path

import pytest
from media_makers import photo_path

from shotdex.errors import UserError
from shotdex.experiments.rankings import answered_run
from shotdex.methods.loading import load_module
from shotdex.store.jobs import Input, compute
from shotdex.workflow.config import Config
from shotdex.workflow.plan import plan_workflow

METHOD = """import numpy as np
from shotdex.methods.steps import step

TASK = "search"

@step()
def rank(job, weight):
    return {"1": [("coffee", np.float32(weight))]}

def plan(run):
    return rank(weight=0.5)
"""


@pytest.fixture
def changed(tmp_path, monkeypatch):
    """The method's file with one change. A process loads only one method of each name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "nothing")  # so that sys.path is put back

    def write(old, new):
        (path := tmp_path / f"{tmp_path.name}.py").write_text(METHOD.replace(old, new))
        return str(path)

    return write


def plan(method, **more):
    shutil.copy(photo_path("coffee"), ".")
    collection = {"videos": "coffee.png", "topics": "topics.txt"} | more
    Path("topics.txt").write_text("1 a cup\n")
    config = {"collections": {"c": collection}, "runs": {"mine": {"method": method}}}
    return plan_workflow(Config.check(config))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("weight=0.5", "wieght=0.5", "missing a required argument: 'weight'"),
        ("weight=0.5", "0.5", "name each argument"),
        ("weight=0.5", "weight={1}", "set is not JSON serializable"),
        ("return rank", "rank", "`plan` must return"),
        ("@step()", "@step", "write @step"),
        ("@step()", "@step('npy')", "write @step"),
        ('"search"', '"serach"', "choose from copies, search, subjects, tags"),
        ("TASK", "class Parameters: pass\nTASK", "class Parameters.RunSettings."),
    ],
)
def test_a_slip_stops_the_planning(changed, old, new, cause):
    with pytest.raises(UserError, match=cause):
        plan(changed(old, new))


def test_features_that_no_run_uses_are_reported(changed, capsys):
    plan(changed("", ""), features={"picture": "topics.txt"})
    assert "no run uses features.picture" in capsys.readouterr().err


def answer_of(method, folder):
    def locate(artifact, batch):
        return folder / "answer.json"

    compute(None, artifact := load_module(method).plan(None), locate=locate)
    return answered_run(Input(artifact, locate))


def test_a_method_may_import_its_neighbour_and_return_numpys_numbers(changed, tmp_path):
    (tmp_path / "neighbour.py").write_text("import numpy as np")
    method = changed("import numpy as np", "from neighbour import np")
    assert answer_of(method, tmp_path) == {"1": [("coffee", 0.5)]}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('("coffee", np.float32(weight))', '"coffee"', "must return a list of .item id, score."),
        ('"coffee"', "0", "must return a list of"),
        ("return {", "{", "neither returned nor wrote"),
    ],
)
def test_a_wrong_answer_says_what_is_wanted(changed, tmp_path, old, new, cause):
    with pytest.raises(UserError, match=cause):
        answer_of(changed(old, new), tmp_path)
