import pytest
import yaml

from shotdex.errors import UserError
from shotdex.experiments.settings import RunEntry
from shotdex.experiments.sweeps import expand_runs
from shotdex.methods.names import FileNames
from shotdex.workflow.config import Config


def expand(shared=None, **entries):
    return expand_runs({name: RunEntry.check(e) for name, e in entries.items()}, shared or {})


def test_lists_at_any_depth_multiply_with_named_combinations():
    runs = expand(
        {"keyframes": {"size": 320}},
        a={
            "base": "best-frame",
            "keyframes": {"min_gap": [1, 2]},
            "combinations": {"near": {"context_seconds": 5}, "far": {"depth": [10, 20]}},
        },
    )
    assert [run.name for run in runs] == [
        "a.near@keyframes.min_gap=1",
        "a.near@keyframes.min_gap=2",
        *(f"a.far@keyframes.min_gap={g},depth={d}" for g in (1, 2) for d in (10, 20)),
    ]
    assert runs[1].swept == {"keyframes.min_gap": 2, "context_seconds": 5, "depth": 1000}
    assert {(r.parameters.keyframes.size, r.parameters.appeal_weight) for r in runs} == {(320, 0)}


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"method": "search.pictures", "apeal_weight": 1}, "runs.a: unknown key 'apeal_weight'"),
        ({"method": "search.pictures", "depth": [5, "deep"]}, "runs.a.depth: .* not 'deep'"),
        ({"method": "search.pictures", "depth": []}, "runs.a.depth is an empty list"),
        ({"method": "search.pictures", "depth": [5, 5]}, "two runs would be called a@depth=5"),
        ({"method": "search.nothing"}, "no method 'search.nothing'"),
        ({"method": __file__}, "lacks TASK or plan"),
        ({"method": "absent.py"}, "absent.py is not there"),
        ({}, "runs.a needs a `method`"),
        ({"base": "cmu400"}, "did you mean 'CMU-400'"),
        ({"base": "best-frame", "xml": {"kind": "adhok"}}, "`kind` is one of adhoc"),
    ],
)
def test_a_wrong_run_names_its_fault(entry, cause):
    with pytest.raises(UserError, match=cause):
        expand(a=entry)


def test_yaml_may_say_things_briefly():
    written = "{collections: {2019: {videos: [7, a], validation: '0.3'}}, runs: [CMU1, waseda]}"
    config = Config.check(yaml.safe_load(written))
    assert (config.collections["2019"].videos, config.collections["2019"].validation) == (
        ["7", "a"],
        0.3,
    )
    assert [run.name for run in expand_runs(config.runs, {})] == ["CMU1", "waseda"]


def test_file_names_match_as_people_write_them():
    names = FileNames(["news/Café.mp4", "news/a.mp4", "sport/a.mp4", "b.v2.mov"])
    for written in ("cafe\u0301.MP4", "Café", "news\\café.mp4", "D:\\tapes\\news\\Café.mp4"):
        assert names.find(written) == "news/Café.mp4"
    assert (names.find("sport/a"), names.find("b.v2"), names.find("c")) == (
        "sport/a.mp4",
        "b.v2.mov",
        None,
    )
    with pytest.raises(UserError, match=r"could be news/a\.mp4 or sport/a\.mp4"):
        names.find("a.mp4")
