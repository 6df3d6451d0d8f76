"""Models reach machines that are offline, or that have another processor."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from media_makers import photo, photo_path
from model_makers import mock_hub

from shotdex.library.settings import Pictures
from shotdex.models.exports import make_once
from shotdex.models.image_text import Encoder
from shotdex.models.source import resolve_model


@pytest.fixture(scope="module")
def encoder():
    return Encoder(resolve_model(Pictures().model), 1)


def test_a_failed_download_is_one_line_and_the_same_command_then_works(shotdex, encoder, tmp_path):
    # This revision is exported already, so its files are fetched but never opened.
    files = {"config.json": b"{}", "model.safetensors": b"weights" * 999}
    words = ["index", photo_path("coffee"), "--only", "pictures", "--library", tmp_path / "library"]
    with mock_hub(files, tmp_path / "hub", encoder.source.revision) as hub:
        for hub.fault in ("refuses", "breaks off"):
            failed = shotdex(*words, env=hub.env, check=False)
            [line] = failed.err.splitlines()
            assert failed.code == 1
            assert line.startswith(f"shotdex: could not download the model {Pictures().model}: ")
        hub.fault = None
        assert "1 indexed" in shotdex(*words, env=hub.env).out
    [weights] = tmp_path.glob("hub/**/snapshots/*/model.safetensors")
    assert weights.read_bytes() == files["model.safetensors"]


def test_models_lists_what_the_settings_need_and_then_needs_no_network(shotdex, tmp_path):
    (tmp_path / "quiet.yaml").write_text("text: {speech: never}")
    words = ["models", "--configfile", tmp_path / "quiet.yaml", "--format", "json"]
    rows = shotdex(*words).rows
    assert [row["model"].partition("/")[0] for row in rows] == ["google", "sentence-transformers"]
    assert all(os.listdir(row["export"]) for row in rows)  # noqa: PTH208
    assert shotdex(*words, env={"HF_HUB_OFFLINE": "1"}).rows == rows


def test_an_export_that_another_host_finished_first_is_kept(tmp_path):
    def make(scratch):
        for folder, maker in ((scratch, "we"), (tmp_path / "export", "they")):
            folder.mkdir()
            (folder / maker).touch()

    make_once(tmp_path / "export", make)
    assert [path.name for path in tmp_path.glob("*/*")] == ["they"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="caps an x86 instruction set")
def test_the_export_is_right_on_a_processor_whose_8_bit_sums_can_saturate(encoder, tmp_path):
    stark = (np.indices((240, 320, 3)).sum(axis=0) // 16 % 2 * 255).astype(np.uint8)
    np.save(tmp_path / "pictures.npy", pictures := np.stack([photo("rocket"), stark]))
    code = f"""
import numpy as np
from shotdex.models.image_text import Encoder, ModelSource
np.save("vectors.npy", Encoder({encoder.source!r}, 1).pictures(np.load("pictures.npy")))"""
    env = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=env, check=True)
    cosines = (np.load(tmp_path / "vectors.npy") * encoder.pictures(pictures)).sum(axis=1)
    assert cosines.min() > 0.98
    assert len(list(encoder.folder.glob("pictures-*.blob"))) > 1
