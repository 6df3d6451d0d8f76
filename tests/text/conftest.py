import shutil
import subprocess

import numpy as np
import pytest

from shotdex.media.audio import read_sound
from shotdex.media.probe import probe
from shotdex.models.voice import RATE


@pytest.fixture(scope="module")
def speakers(data):
    """Five seconds each, with the words "importance" and "interesting"."""
    paths = [data / "speech" / f"{name}.flac" for name in ("LJ001-0011", "1272-128104-0001")]
    return [read_sound(path, probe(path), RATE, 0, 5) for path in paths]


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    path = tmp_path_factory.mktemp("german") / "a.wav"
    text = "Guten Morgen, meine Damen und Herren. Heute sprechen wir über die Geschichte der Stadt."
    subprocess.run(["espeak-ng", "-v", "de", "-s", "140", "-w", path, text], check=True)
    return np.trim_zeros(read_sound(path, probe(path), RATE, 0, 8).round(3))
