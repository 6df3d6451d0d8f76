import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def data():
    """The folder of public test data, which may not be redistributed with the project."""
    folder = Path(os.environ.get("SHOTDEX_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("public test data not found; set SHOTDEX_TEST_DATA to its folder")
    return folder


class Finished:
    """A command that has ended."""

    def __init__(self, done):
        self.code, self.out, self.err = done.returncode, done.stdout, done.stderr

    @property
    def rows(self):
        return json.loads(self.out)

    @property
    def jobs(self):
        """How often each rule ran, from Snakemake's log."""
        return jobs_in(self.err)


def jobs_in(log):
    return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", log))


def _run(words, cwd=None, check=True, env=None):
    done = subprocess.run(
        [sys.executable, *map(str, words)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        errors="surrogateescape",
        timeout=1800,
    )
    if check:
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-6000:]
    return Finished(done)


@pytest.fixture(scope="session")
def shotdex():
    """shotdex("search", "a cat", "--format", "json").rows; pass check=False to expect failure."""
    return lambda *words, **options: _run(["-m", "shotdex", *words], **options)


@pytest.fixture(scope="session")
def workflow():
    """workflow(folder, config, *flags) runs `snakemake all` there; config is a dict or None."""

    def run(folder, config=None, *flags, cores=32, **options):
        words = ["-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", cores, "all", *flags]
        if config is not None:
            (folder / "experiment.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
            words += ["--configfile", "experiment.yaml"]
        return _run(words, cwd=folder, **options)

    return run


@pytest.fixture(scope="session")
def sample_run(workflow, tmp_path_factory):
    """The first run, with no settings. `.results` is its results folder."""
    folder = tmp_path_factory.mktemp("first run")
    finished = workflow(folder)
    finished.results = folder / "results"
    return finished
