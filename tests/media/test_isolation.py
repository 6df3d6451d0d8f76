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
from media_makers import pan

from shotdex.errors import MediaError
from shotdex.media import isolation
from shotdex.media.encode import SOUND_RATE, write_video
from shotdex.media.isolation import DecoderKilled, isolated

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
        "hang in read_sound",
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
    for name in ("read_sound", "embedded_subtitles"):
        assert f"hang in {name}.mp4: the decoder hung" in said.out + said.err
    faults = Path(env["FAULT_LOG"]).read_text()
    shotdex(*index, env=env)
    assert Path(env["FAULT_LOG"]).read_text() == faults


def test_shots_of_files_lose_only_the_faulty_one(faulty, shotdex):
    folder, env = faulty("hang in decode_piece", "sound")
    said = shotdex("shots", folder, "--format", "json", "--cores", 1, env=env)
    assert [Path(row["video"]).stem for row in said.rows] == ["sound"]
    assert said.err == f"{folder}/hang in decode_piece.mp4: the decoder hung\n"


def test_each_end_of_a_worker_has_its_reason(monkeypatch):
    with pytest.raises(MediaError, match="crashed"):
        isolated(ctypes.string_at, 0)
    with pytest.raises(DecoderKilled):
        isolated(signal.raise_signal, signal.SIGKILL)
    with pytest.raises(MediaError, match="ValueError"):
        isolated(int, "no number")
    monkeypatch.setattr(isolation, "IDLE_SECONDS", 0.3)
    with pytest.raises(MediaError, match="hung"):
        isolated(signal.raise_signal, signal.SIGSTOP)


def test_an_interrupt_between_calls_is_forgotten():
    worker = psutil.Process(isolated(os.getpid))
    worker.send_signal(signal.SIGINT)
    worker.wait(60)
    assert isolated(os.getpid) != worker.pid


def test_slow_progress_is_no_hang(monkeypatch):
    isolated(os.getpid)
    monkeypatch.setattr(isolation, "IDLE_SECONDS", 2.0)
    slowly = f"from {isolation.__name__} import *\nfor _ in range(25): time.sleep(.1); progressed()"
    isolated(exec, slowly, {})


def test_a_busy_worker_dies_with_its_parent():
    busy = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    script = f"from {isolation.__name__} import isolated; isolated(exec, {busy!r}, {{}})"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        began = time.monotonic()
        parent.stdout.read()  # ends when the worker, which shares it, has gone
    assert worker.pid != parent.pid and time.monotonic() - began < 60
