"""The workflow's files and the packages built from them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml
from conftest import ROOT
from media_makers import write_shots

from shotdex.workflow.config import Config


def test_the_schema_and_the_ready_configurations_follow_the_settings():
    schema = json.loads((ROOT / "config" / "config.schema.json").read_text())
    assert schema == Config.model_json_schema(), "python -m shotdex.workflow.config rewrites it"
    for path in set((ROOT / "config").glob("*.yaml")) - {ROOT / "config" / "runs.yaml"}:
        assert Config.check(yaml.safe_load(path.read_text())).collections


def test_snakemake_finds_no_lint(workflow, tmp_path):
    assert "good condition" in workflow(tmp_path, None, "--lint").err


def test_the_readme_has_the_rule_graph_of_ljgl(shotdex, tmp_path):
    run_file = "results/runs/sample/tags/ljgl-1.txt"
    graph = shotdex("run", run_file, "--rulegraph", cwd=tmp_path).out
    rules = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(rules[a], rules[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph)}
    assert set(re.findall(r"(\w+) --> (\w+)\n", (ROOT / "README.md").read_text())) == edges


def test_a_wheel_works_from_any_folder(tmp_path):
    site, work = tmp_path / "site packages", tmp_path / "my work"
    install = ["-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, ROOT]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    write_shots(work / "a.mp4", "coffee", "chelsea")

    def installed(*words):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, site / "bin" / "shotdex", *words]
        done = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    installed("index", "a.mp4", "--library", "library", "--only", "shots")
    shots = json.loads(installed("shots", "--library", "library", "--format", "json"))
    assert [(Path(shot["video"]).name, shot["start"]) for shot in shots] == [
        ("a.mp4", 0),
        ("a.mp4", 2),
    ]
    assert str(site / "shotdex" / "workflow" / "files") in installed("run", "-n", "-p")
