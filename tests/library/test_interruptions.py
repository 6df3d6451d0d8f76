"""After each of these, the same command ends as an unbroken run does."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from conftest import ROOT
from media_makers import pan, write_shots, write_video

from shotdex.library import recipes
from shotdex.library.library import Library
from shotdex.library.seals import output_of
from shotdex.library.settings import LibrarySettings
from shotdex.library.update import add_and_scan
from shotdex.storage import is_scratch
from shotdex.workflow.launch import build

PHOTOS = ["coffee", "chelsea", "rocket", "china", "astronaut", "flower", "brick", "moon"]


def index_command(footage, library):
    words = ["index", footage, "--library", library, "--only", "shots", "--cores", "1"]
    return [sys.executable, "-m", "shotdex", *map(str, words)]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, shotdex):
    """Long enough for several batches, at so few frames that they take no time."""
    top = tmp_path_factory.mktemp("unbroken")
    for number in range(8):
        names = [PHOTOS[number], PHOTOS[number - 3]]
        pictures = [picture for name in names for picture in pan(name, 15, (160, 120))]
        write_video(top / "footage" / f"{number}.mkv", pictures, times=[7.0 * n for n in range(30)])
    started = time.monotonic()
    subprocess.run(index_command(top / "footage", top / "library"), check=True)
    seconds = time.monotonic() - started
    assert len(Library(top / "library").batches) >= 3

    def answers(library):
        return [
            shotdex(c, "--library", library, "--format", "json").rows for c in ("status", "shots")
        ]

    return SimpleNamespace(
        footage=top / "footage", seconds=seconds, answers=answers, right=answers(top / "library")
    )


def finished(library):
    """The inode of each sealed output, which making it again would change."""
    outputs = (output_of(path) for path in library.glob("artifacts/*/*/.*") if not is_scratch(path))
    return {output: output.stat().st_ino for output in outputs if output and output.exists()}


def interrupt(command, how, after, cwd=None):
    """Returns what it printed, or None if it ended first."""
    with subprocess.Popen(
        command, cwd=cwd, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        deadline = time.monotonic() + 120
        while process.poll() is None and not after():
            assert time.monotonic() < deadline
            time.sleep(0.01)
        if process.poll() is not None:
            assert process.returncode == 0, process.stderr.read()
            return None
        how(process.pid)
        return process.communicate(timeout=60)[1]


def kill_it_alone(pid):
    os.kill(pid, signal.SIGKILL)


def kill_its_group(pid):
    os.killpg(pid, signal.SIGKILL)


def press_ctrl_c(pid):
    os.killpg(pid, signal.SIGINT)


def test_kills_and_ctrl_c_at_random_moments_cost_only_the_batches_in_flight(unbroken, tmp_path):
    library, rng = tmp_path / "library", random.Random(int(os.environ.get("SHOTDEX_SEED", 0)))
    command, done = index_command(unbroken.footage, library), {}
    for how in (kill_it_alone, press_ctrl_c, kill_its_group, kill_it_alone):
        moment = time.monotonic() + rng.uniform(0.15, 0.75) * unbroken.seconds
        said = interrupt(command, how, lambda moment=moment: time.monotonic() > moment)
        assert "damaged" not in (said or "")
        assert done.items() <= (done := finished(library)).items()
    subprocess.run(command, check=True)
    assert done.items() <= finished(library).items()
    assert unbroken.answers(library) == unbroken.right
    assert not list(filter(is_scratch, library.rglob(".*")))


def test_snakemake_itself_goes_on_after_a_kill(unbroken, tmp_path):
    library = tmp_path / "results" / "library"
    words = ["-s", ROOT / "Snakefile", "--cores", 1, "all", "--until", "join_shots"]
    words += ["--config", f"videos={unbroken.footage}"]
    command = [sys.executable, "-m", "snakemake", *map(str, words)]

    def second_job_began():
        return len(list(library.glob("artifacts/logs/decoded/*/*.log"))) > 1

    assert interrupt(command, kill_its_group, second_job_began, tmp_path)
    assert (done := finished(library))
    subprocess.run(command, cwd=tmp_path, check=True)
    assert done.items() <= finished(library).items()
    assert unbroken.answers(library) == unbroken.right


def test_a_full_disk_is_named_and_loses_nothing(unbroken, tmp_path):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if (
        not shutil.which("unshare")
        or subprocess.run([*private, "mount -t tmpfs t /tmp"]).returncode
    ):
        pytest.skip("needs `unshare` and the right to mount a small disk of its own")
    (disk := tmp_path / "disk").mkdir()
    script = """mount -t tmpfs small disk
        for size in 16k 120k 500k 100m; do
            mount -o remount,size=$size disk
            "$@" 2>said-$size && echo $size
        done
        cp -r disk/library copy"""
    command = [*private, script, "sh", *index_command(unbroken.footage, disk / "library")]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[1:] == ["100m"]
    for size in ("16k", "120k", "500k"):
        said = (tmp_path / f"said-{size}").read_text()
        assert "Traceback" not in said
        assert any(words in said for words in ("disk is full", "No space left", "MB free")), said
    assert unbroken.answers(tmp_path / "copy") == unbroken.right


def test_files_changed_removed_or_unplugged_mid_run(shotdex, tmp_path):
    folder, library = tmp_path / "footage", Library(tmp_path / "library", create=True)
    for name in ("coffee", "china", "rocket"):
        write_shots(folder / f"{name}.mp4", name, "moon", rate=10)
    shots, copies = (recipe(LibrarySettings()) for recipe in (recipes.shots, recipes.copies))
    add_and_scan(library, [folder])
    library.use(shots)
    write_shots(folder / "china.mp4", "brick", "china", "flower", rate=10)
    away = (folder / "rocket.mp4").rename(tmp_path / "away.mp4")
    build(library, [shots], {"runs": None}, 1, lambda: None)
    folder.rename(tmp_path / "unplugged")
    build(library, [copies], {"runs": None}, 1, lambda: None)
    [without_sound] = library.store.glob("fingerprints/*/[!.]*.sqlite")
    made = without_sound.stat().st_mtime_ns

    (tmp_path / "unplugged").rename(folder)
    away.rename(folder / "rocket.mp4")
    shotdex("index", "--library", library.folder, "--only", "shots,fingerprints")
    assert without_sound.stat().st_mtime_ns > made
    found = shotdex("shots", "--library", library.folder, "--format", "json").rows
    counts = {
        path.stem: sum(row["video"] == str(path) for row in found) for path in folder.iterdir()
    }
    assert counts == {"coffee": 2, "china": 3, "rocket": 2}
