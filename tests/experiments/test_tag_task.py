import csv
import re
from xml.etree import ElementTree

from conftest import NO_REPORT
from media_makers import photo
from PIL import Image

PHOTOS = ("brick", "gravel", "page", "chelsea")


def scores(results):
    with (results / "scores.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {
        r["run"]: float(r["value"]) for r in rows if (r["task"], r["measure"]) == ("tags", "AP")
    }


def test_the_sample_scores_every_run_and_reports_regions_and_switches(sample_run):
    found = scores(sample_run.results)
    assert {"ljgl-1", "ljgl-2", "ljgl-3", "ljgl-4", "ljgl-neural", "lbp-vote"} <= found.keys()
    assert min(found.values()) > 0.3
    assert min(found["default-tags"], found["tags-by-name"]) > 0.7
    report = (sample_run.results / "report.html").read_text()
    assert "ljgl-1: regions" in report
    assert "What each switch is worth" in report

    run = ElementTree.parse(sample_run.results / "runs" / "sample" / "tags" / "ljgl-1.xml")
    numbers = [int(r.get("fNum")) for r in run.iter("videoFeatureExtractionFeatureResult")]
    assert numbers == list(range(1, 12))


def test_a_sweep_solves_again_and_no_more_and_test_labels_teach_nothing(workflow, tmp_path):
    lines = ["file,concept"]
    for part, left in (("train", 0), ("test", 60)):
        (tmp_path / part).mkdir()
        for name in PHOTOS:
            Image.fromarray(photo(name)[:, left : left + 240]).save(tmp_path / part / f"{name}.png")
            lines.append(f"{part}/{name}.png,{name}")
    (tmp_path / "labels.csv").write_text("\n".join([*lines, "test/page.png,secret"]))
    collection = {"videos": "test", "train": "train", "labels": "labels.csv"}

    def run(gammas):
        runs = {"sweep": {"method": "tags.ljgl", "gamma": gammas}}
        config = {"data": str(tmp_path), "collections": {"photos": collection}, "runs": runs}
        return workflow(tmp_path, config, *NO_REPORT).jobs

    assert run([0.1])["describe_regions_lbp"] == 1
    again = run([0.1, 1])
    solving = {"solve_ljgl_coefficients", "propagate_ljgl_labels", "rank_by_ljgl"}
    assert all(again[rule] == 1 for rule in solving)
    assert not any(re.search("ncut|lbp|knn|labelled", rule) for rule in again)

    lines = (tmp_path / "results/runs/photos/tags/sweep@gamma=1.txt").read_text().splitlines()
    firsts = {topic: shot for topic, _, shot, rank, *_ in map(str.split, lines) if rank == "1"}
    assert [firsts[topic] for topic in "1234"] == [f"test/{name}.png" for name in sorted(PHOTOS)]
    assert firsts["5"] != "test/page.png"  # "secret", which only that test photo is labelled with
