"""`load_artifact`, on the sample's runs."""

import json

import numpy as np
import pytest

from shotdex.errors import UserError
from shotdex.features.lbp import lbp_feature
from shotdex.notebook import LibraryView, load_artifact


@pytest.fixture
def load(sample_run):
    return lambda *words, **more: load_artifact(sample_run.results, "sample", *words, **more)


@pytest.mark.parametrize(("split", "file"), [("test", "coffee.png"), ("train", "rocket-2.jpg")])
def test_a_row_belongs_to_its_item(load, sample_run, split, file):
    made = load("lbp-vote", "lbp", split=split)
    library = LibraryView(sample_run.results / "sample" / "library")
    [keyframe] = np.flatnonzero(library.keyframes["video"].str.endswith(f"{split}/{file}"))
    [row] = np.flatnonzero(made.items["file"] == f"{split}/{file}")
    assert made.axes == ("keyframe", "bin")
    assert made.values[row] == pytest.approx(lbp_feature(library.picture(keyframe)))


def test_scores_with_their_items_and_topics_give_the_rankings(load):
    scores, rankings = load("ljgl-1", "ljgl_region_scores"), load("ljgl-1", "rank_by_ljgl").values
    for column, topic in enumerate(scores.topics):
        best = dict(zip(scores.items["id"], scores.values[..., column].max(axis=1), strict=True))
        assert best == pytest.approx(dict(rankings[topic]), abs=1e-5)


def test_every_artifact_of_every_run_loads_and_fits_its_axes(load, sample_run):
    with_items = set()
    for path in sorted(sample_run.results.glob("runs/sample/*/*.json")):
        for name in json.loads(path.read_text())["stages"]:
            try:
                made = load(path.stem, name)
            except UserError as error:
                made = load(path.stem, str(error).partition("name one of ")[2].split(",")[0])
            if isinstance(made.values, np.ndarray):
                assert made.values.ndim == len(made.axes) and len(made.values) == len(made.items)
                with_items.add(name)
    assert {
        "hsv",
        "ncut_regions",
        "knn_dictionaries",
        "ljgl_coefficients",
        "hash_codes",
    } <= with_items


@pytest.mark.parametrize(
    ("run", "name", "split", "cause"),
    [
        ("ljgl-9", "lbp", "test", "no run sample/ljgl-9; choose from .*sample/ljgl-1"),
        ("ljgl-1", "hash_codes", "test", "no artifact 'hash_codes'; choose from .*ncut_regions"),
        ("ljgl-1", "ljgl_coefficients", "train", "not make ljgl_coefficients for the training"),
        ("ljgl-1", "lbp", "validation", "no validation split"),
    ],
)
def test_a_wrong_name_is_answered_with_the_right_ones(load, run, name, split, cause):
    with pytest.raises(UserError, match=cause):
        load(run, name, split=split)
