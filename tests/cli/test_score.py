import json
import subprocess
import sys
from pathlib import Path

import pytest

from shotdex.cli.main import main


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "qrels").write_text("1661 0 a 1\n1661 0 b 0\n1662 0 a 1\n")
    (tmp_path / "run").write_text("1661 0 b 1 2 t\n1661 0 a 2 1 t\n")
    (tmp_path / "run.xml").write_text(
        '<videoAdhocSearchTopicResult tNum="661"><item seqNum="2" shotId="z"/>'
        '<item seqNum="1" shotId="a"/></videoAdhocSearchTopicResult>'
    )
    (tmp_path / "shots").write_text("a\nb\n")
    return tmp_path


def score(capsys, *options):
    assert main(["score", "--qrels", "qrels", "--format", "json", *options]) == 0
    output = capsys.readouterr()
    return {
        (row["measure"], row["topic"]): row["value"] for row in json.loads(output.out)
    }, output.err


def test_scores_compares_and_reports(files, capsys):
    values, notes = score(capsys, "--run", "run", "--against", "run.xml", "--shots", "shots")
    assert values["AP", "1661"] == values["AP", "all"] == 0.5
    assert (values["AP_difference", "all"], values["AP_p", "all"]) == (-0.5, 1.0)
    assert "run: judged topics missing from the run (1): 1662" in notes
    assert "run.xml: shot ids that the collection lacks (1): z" in notes


def test_interleaved_topics_score_the_same(files, capsys):
    expected = score(capsys, "--run", "run", "--complete")
    (files / "qrels").write_text("1661 0 a 1\n1662 0 a 1\n1661 0 b 0\n")
    assert score(capsys, "--run", "run", "--complete") == expected
    assert expected[0]["AP", "all"] == 0.25


def test_a_run_for_other_topics_is_an_error(files, capsys):
    (files / "run").write_text("7 0 a 1 1 t\n")
    assert main(["score", "--qrels", "qrels", "--run", "run"]) == 1
    assert "no topic of qrels" in capsys.readouterr().err


def test_regular_files_need_no_slow_import(files):
    program = (
        "import sys; from shotdex.cli.main import main;"
        "assert main('score --qrels qrels --run run'.split()) == 0;"
        "assert not {'numpy', 'chardet', 'dataclasses'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


def test_the_manuals_example(files, capsys):
    manual = (Path(__file__).parents[2] / "docs/guides/scoring.md").read_text()
    for name in ("run", "qrels"):
        (files / name).rename(f"{name}.txt")
    exec(manual.split("```python")[1].split("```")[0], {})
    assert float(capsys.readouterr().out) == pytest.approx(0.5, abs=1e-4)
