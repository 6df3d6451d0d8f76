import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from copy_footage import tune
from media_makers import pan

from shotdex import workers
from shotdex.copies.index import FingerprintIndex
from shotdex.copies.stages import build_copy_index
from shotdex.errors import MediaError, TransientError
from shotdex.library.library import Library
from shotdex.media.encode import SOUND_RATE, write_video
from shotdex.workers import isolated

# Every Python of the run loads this. Opening `crash in probe.mp4` from `probe` is then a
# segmentation fault, and `hang in ...` an endless loop, with a thousandth of the usual patience.
FAULTY_DECODER = """
import ctypes, os, signal, traceback
import av

def faulty_open(name, *arguments, sound_open=av.open, **options):
    fault, _, function = os.path.basename(name).removesuffix(".mp4").partition(" in ")
    if any(frame.f_code.co_name == function for frame, _ in traceback.walk_stack(None)):
        with open(os.environ["FAULT_LOG"], "a") as log:
            print(name, file=log)
        if fault == "crash":
            ctypes.string_at(0)
        signal.setitimer(signal.ITIMER_PROF, signal.getitimer(signal.ITIMER_PROF)[0] / 1000)
        sum(range(10**11))
    return sound_open(name, *arguments, **options)

av.open = faulty_open
"""


@pytest.fixture
def faulty(tmp_path):
    """faulty(*names) makes such videos, and gives their folder and the environment."""

    def make(*names):
        (tmp_path / "sitecustomize.py").write_text(FAULTY_DECODER)
        (folder := tmp_path / "footage").mkdir()
        for count, name in enumerate(names, 10):
            sound = np.zeros(SOUND_RATE // 2)
            write_video(folder / f"{name}.mp4", pan("coffee", count, (64, 48)), 25, sound)
        return folder, {"PYTHONPATH": str(tmp_path), "FAULT_LOG": str(tmp_path / "faults")}

    return make


def test_indexing_loses_only_the_faulty_file_and_only_once(faulty, shotdex, tmp_path):
    folder, env = faulty(
        "sound",
        "hang in probe",
        "crash in decode_piece",
        "hang in decode_piece",
        "hang in read_tracks",
        "hang in embedded_subtitles",
    )
    library = ["--library", tmp_path / "library"]
    index = ["index", folder, "--only", "shots,fingerprints,speech", *library]
    said = shotdex(*index, env=env)
    rows = shotdex("status", "--format", "json", *library).rows
    assert {
        Path(row["video"]).stem: row["reason"] for row in rows if row["state"] != "indexed"
    } == {
        "hang in probe": "the decoder hung",
        "crash in decode_piece": "the decoder crashed",
        "hang in decode_piece": "the decoder hung",
    }
    for name in ("read_tracks", "embedded_subtitles"):
        assert f"hang in {name}.mp4: the decoder hung" in said.out + said.err
    faults = Path(env["FAULT_LOG"]).read_text()
    shotdex(*index, env=env)
    assert Path(env["FAULT_LOG"]).read_text() == faults


def test_shots_of_files_lose_only_the_faulty_one(faulty, shotdex):
    folder, env = faulty("hang in decode_piece", "sound")
    said = shotdex("shots", folder, "--format", "json", "--cores", 1, env=env)
    assert [Path(row["video"]).stem for row in said.rows] == ["sound"]
    assert said.err == f"{folder}/hang in decode_piece.mp4: the decoder hung\n"


def test_only_a_crash_or_a_busy_hang_is_held_against_the_file(monkeypatch):
    with pytest.raises(MediaError, match=r"crashed$"):
        isolated(ctypes.string_at, 0)
    for reason, *call in [
        ("killed", signal.raise_signal, signal.SIGKILL),
        ("status -4", signal.raise_signal, signal.SIGILL),
        ("status 3", os._exit, 3),
        ("a fault in shotdex.*ValueError", int, "no number"),
        ("a fault in shotdex.*ModuleNotFoundError", __import__, "no_such_module"),
        ("cannot be read: Input/output error", exec, "raise OSError(5, 'Input/output error')"),
    ]:
        with pytest.raises(TransientError, match=reason):
            isolated(*call)
    # As macOS shows a process that waits for a disk.
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0.3)
    with pytest.raises(TransientError, match="waited too long for the disk"):
        isolated(signal.raise_signal, signal.SIGSTOP)


@pytest.mark.parametrize("fault", ["raise TypeError('no such keyword')", "ctypes.string_at(0)"])
def test_files_are_read_again_once_a_broken_installation_is_mended(shotdex, tmp_path, fault):
    broken = f"import av, ctypes\ndef broken(*a, **k): {fault}\nav.open = broken"
    (tmp_path / "sitecustomize.py").write_text(broken)
    (folder := tmp_path / "footage").mkdir()
    library = ["--library", tmp_path / "library"]

    def add(name, count):
        write_video(tmp_path / "new.mp4", pan("coffee", count, (64, 48)), 25, tune(1, count))
        (tmp_path / "new.mp4").rename(folder / name)

    def index(parts, **options):
        shotdex("index", folder, "--only", parts, *library, **options)
        rows = shotdex("status", "--format", "json", *library).rows
        return {Path(row["video"]).name: (row["state"], row["reason"]) for row in rows}

    add("old.mp4", 25)
    index("shots")
    add("new.mp4", 26)
    add("no suffix", 27)
    failed = index("fingerprints", env={"PYTHONPATH": str(tmp_path)})
    assert [failed[name][0] for name in ("old.mp4", "new.mp4")] == ["indexed", "skipped"]
    assert all(reason.endswith("the next run tries again") for _, reason in failed.values())
    names = ["old.mp4", "new.mp4", "no suffix"]
    assert index("fingerprints") == dict.fromkeys(names, ("indexed", ""))
    tallies = FingerprintIndex(Library(library[1]).require(build_copy_index, "")[1]).tallies
    assert len(tallies) == 3 and all(tally.landmarks for tally in tallies)


def test_an_interrupt_between_calls_is_forgotten():
    worker = psutil.Process(isolated(os.getpid))
    worker.send_signal(signal.SIGINT)
    worker.wait(60)
    assert isolated(os.getpid) != worker.pid


def test_slow_progress_is_no_hang(monkeypatch):
    isolated(os.getpid)
    monkeypatch.setattr(workers, "IDLE_SECONDS", 2.0)
    slowly = f"from {workers.__name__} import *\nfor _ in range(25): time.sleep(.1); progressed()"
    isolated(exec, slowly, {})


def test_a_busy_worker_dies_with_its_parent():
    busy = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    script = f"from {workers.__name__} import isolated; isolated(exec, {busy!r}, {{}})"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        began = time.monotonic()
        parent.stdout.read()  # ends when the worker, which shares it, has gone
    assert worker.pid != parent.pid and time.monotonic() - began < 60


def test_a_lack_of_memory_is_not_taken_for_damage(tmp_path):
    write_video(path := tmp_path / "a.mp4", [np.zeros((4320, 7680, 3), np.uint8)] * 3, 25)
    starved = f"""
import psutil, resource
from pathlib import Path
from shotdex.media.decode import frames
from shotdex.media.probe import probe
info = probe(path := Path({str(path)!r}))
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 80 * 2**20, -1))
list(frames(path, info))"""
    with pytest.raises(TransientError, match="out of memory"):
        workers.Pool()(exec, starved, {})
