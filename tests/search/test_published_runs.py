import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from shotdex.errors import UserError
from shotdex.experiments.named_run import named_run
from shotdex.library.library import Library
from shotdex.published.cmu.method import Parameters

CMU = ["CMUBase1", "CMUBase", "CMU1", "CMU-400", "CMU-1000", "CMU-FSD", "CMU-CoRet", "CMU-PX"]


def ranking(results, collection, run, topic):
    lines = (results / "runs" / collection / "search" / f"{run}.txt").read_text().splitlines()
    return [fields[2] for fields in map(str.split, lines) if fields[0] == topic]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "name some `experts`"),
        ({"experts": {"color": 1}}, "no expert 'color'; choose from .*colour"),
        ({"experts": {"text": float("nan")}}, "finite"),
        ({"experts": {"colour": 1, "text": 0}, "rerank": 5}, "need a text expert"),
    ],
)
def test_a_mistake_in_a_combination_is_named(values, message):
    with pytest.raises(UserError, match=message):
        Parameters.check(values)


def test_the_sample_gives_manual_search_files_and_explains_its_runs(sample_run):
    folder = sample_run.results / "runs" / "sample" / "search"
    for run in CMU:
        assert ElementTree.parse(folder / f"{run}.xml").getroot()[0].get("pType") == "M"
        stages = json.loads((folder / f"{run}.json").read_text())["stages"]
        assert any("face_match" in stage for stage in stages) == (run == "CMU-PX")
    assert ranking(sample_run.results, "sample", "CMU-PX", "9")[0] == "astronaut"
    assert ranking(sample_run.results, "sample", "waseda", "5")[0] == "chelsea"
    # Once for the test part and once for the training part, however many runs there are.
    assert sample_run.jobs["score_appearance"] == 2
    page = (sample_run.results / "report.html").read_text()
    assert "waseda: chosen concepts" in page and "CMU-FSD: weights" in page


def test_waseda_shows_its_concepts_and_takes_the_users(sample_run, shotdex, tmp_path):
    library = shutil.copytree(sample_run.results / "sample" / "library", tmp_path / "library")
    options = ["--method", "waseda", "--library", library]
    shotdex("index", *options, "--only", "pictures")
    found = shotdex("search", "cats=espresso qwzx", *options, "--format", "json")
    assert "cat: espresso (named)" in found.err and "qwzx: no concept" in found.err
    assert "coffee" in found.rows[0]["video"]


def test_a_method_option_can_change_a_runs_parameters(tmp_path):
    library = Library(tmp_path, create=True)
    run = named_run(library, "WASEDA@threshold=0.5,overrule.jump=ski, pole,phrases=true")
    assert (run.parameters.threshold, run.parameters.phrases) == (0.5, True)
    assert run.parameters.overrule == {"jump": "ski, pole"}
    with pytest.raises(UserError, match="KEY=VALUE"):
        named_run(library, "waseda@threshold")


def test_weights_are_learnt_from_the_training_part_alone(workflow, tmp_path):
    rng = np.random.default_rng(0)
    for folder, count in {"test": 4, "train": 6, "examples": 1}.items():
        (tmp_path / folder).mkdir()
        for name, colour in {"red": (200, 20, 20), "blue": (20, 20, 200)}.items():
            for n in range(count):
                pixels = (rng.integers(0, 50, (60, 80, 3)) + colour).astype(np.uint8)
                Image.fromarray(pixels).save(tmp_path / folder / f"{name}{n}.png")
    (tmp_path / "topics.csv").write_text("id,text,example\n001,paint,examples/red0.png\n")
    # The example misleads, which only the training part may reveal.
    judged = "topic,file\n" + "".join(f"1,train/blue{n}.png\n" for n in range(6))
    collection = {"videos": "test", "train": "train", "topics": "topics.csv"}
    fixed = {"method": "search.combination", "experts": {"colour": 1}}
    config = {
        "data": ".",
        "collections": {"paint": collection | {"judgments": "judged.csv"}},
        "runs": {"fixed": fixed, "learnt": fixed | {"weights": "supervised"}},
    }

    for answer in ("blue", "red"):
        (tmp_path / "judged.csv").write_text(f"{judged}1,test/{answer}0.png\n")
        jobs = workflow(tmp_path, config).jobs
        assert ranking(tmp_path / "results", "paint", "fixed", "1")[0].startswith("test/red")
        assert ranking(tmp_path / "results", "paint", "learnt", "1")[0].startswith("test/blue")
    assert jobs["score_rankings"] == 2 and not jobs.keys() & {"score_appearance", "fuse_experts"}
