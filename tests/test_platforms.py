"""Where something cannot work, shotdex says so in one line."""

import json
import subprocess
import sys

import pytest
from media_makers import photo_path, write_shots

from shotdex.errors import UserError
from shotdex.workflow.config import Config
from shotdex.workflow.plan import plan_workflow


def test_native_windows_is_told_to_use_wsl():
    code = "import sys; sys.platform = 'win32'; import shotdex.cli.main"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1 and "WSL" in done.stderr and done.stderr.count("\n") == 1


def test_without_gensim_its_runs_are_left_out_unless_asked_for(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "gensim", None)
    (tmp_path / "topics.txt").write_text("1 a cup\n")
    collections = {"c": {"videos": str(photo_path("coffee")), "topics": "topics.txt"}}
    assert "c/search/waseda" not in plan_workflow(Config.check({"collections": collections})).tested
    assert "run waseda is left out" in capsys.readouterr().err
    with pytest.raises(UserError, match=r"run waseda: .* needs the package gensim"):
        plan_workflow(Config.check({"collections": collections, "runs": ["waseda"]}))


def test_without_opentimelineio_only_its_formats_are_refused(shotdex, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opentimelineio", None)
    clip = write_shots(tmp_path / "a.mp4", "coffee")
    rows = json.dumps([{"video": str(clip), "start": 0, "end": 1}])
    refused = shotdex("export", "-o", tmp_path / "a.otio", piped=rows, check=False)
    assert refused.code == 1 and "needs the package opentimelineio" in refused.err
    shotdex("export", "-o", tmp_path / "a.fcpxml", piped=rows)
    assert "a.mp4" in (tmp_path / "a.fcpxml").read_text()
