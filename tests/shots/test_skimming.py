"""Cuts stay frame-exact although frames are skipped, in every form that users bring."""

import math
from fractions import Fraction

import numpy as np
import pytest
from media_makers import pan, write_video
from PIL import Image

from shotdex.library.records import Piece
from shotdex.media import skimming
from shotdex.media.decode import frames, frames_around
from shotdex.media.probe import probe
from shotdex.shots.decoding import decode_piece
from shotdex.shots.tasks import KeyframeSettings, Task

# The cuts fall at each place in a run of four frames, and never on a key frame.
SHOTS = {"coffee": 29, "astronaut": 29, "rocket": 29, "chelsea": 29, "china": 24}
CUTS = [29, 58, 87, 116]
FOOTAGE = [picture for name, count in SHOTS.items() for picture in pan(name, count, (128, 96))]
ENCODINGS = {
    "h264.mp4": ("libx264", {"x264-params": "scenecut=0:b-adapt=0"}),
    "flat.ts": ("libx264", {"x264-params": "scenecut=0:b-adapt=0:bframes=7:b-pyramid=none"}),
    "hevc.mkv": ("libx265", {"preset": "ultrafast", "x265-params": "log-level=0"}),
    "mpeg2.mkv": ("mpeg2video", {"bf": "2", "g": "45", "sc_threshold": "1000000000"}),
}


def decode(path, threads=1):
    task = Task(path, probe(path), Piece("", 0, math.inf, 0), KeyframeSettings())
    return decode_piece(task, threads)


@pytest.mark.parametrize("name", ENCODINGS)
def test_cuts_are_exact_and_samples_steady(tmp_path, monkeypatch, name):
    codec, options = ENCODINGS[name]
    path = write_video(tmp_path / name, FOOTAGE, Fraction(24000, 1001), codec, options=options)
    times = [frame.time for frame in frames(path, probe(path))]
    skimmed = [frame.time for frame in frames_around(path, probe(path), -1, 99, skim=True)]
    assert len(times) == len(FOOTAGE) > 1.2 * len(skimmed)
    assert np.diff(skimmed).max() <= skimming.MAX_GAP_SECONDS and skimmed[-1] == times[-1]

    decoded = decode(path, threads=3)
    assert decoded.boundaries == [times[cut] for cut in CUTS]
    assert [math.floor(time * 3 + 1e-3) for time, _ in decoded.samples] == list(range(18))

    monkeypatch.setattr(skimming, "_LARGER", 1000)  # as if no packet gave a cut away
    assert decode(path).boundaries == decoded.boundaries


def test_variable_rate_mpeg2_in_matroska(tmp_path):
    times = np.cumsum([0, *[0.033, 0.05] * 70])[:-1].round(3).tolist()
    options = {"bf": "2", "strict": "experimental"}  # the encoder rounds a rate that it lacks
    path = write_video(tmp_path / "dvd.mkv", FOOTAGE, 30, "mpeg2video", times, options)
    decoded = decode(path)
    assert decoded.boundaries == pytest.approx([times[cut] for cut in CUTS])
    assert decoded.reached > times[-1]


@pytest.mark.parametrize("form", ["yuv420p10le", "yuv444p12le", "gbrp10le", "gray16le"])
def test_deep_pictures(tmp_path, form):
    def deepen(stream):
        stream.pix_fmt = form

    path = write_video(tmp_path / "deep.mkv", FOOTAGE[14:44], 25, "ffv1", prepare=deepen)
    assert decode(path).boundaries == [15 / 25]
    first = next(frames(path, probe(path)))
    assert first.grey(64).mean() == pytest.approx(FOOTAGE[14].mean(), abs=8)


def test_numbered_pictures_are_one_video(tmp_path, shotdex):
    for number, picture in enumerate(FOOTAGE[14:44], 86_400):
        Image.fromarray(picture).save(tmp_path / f"scan {number:07}.tif")
    (tmp_path / "scan 0086403.tif").unlink()
    rows = shotdex("shots", tmp_path / "scan %07d.tif", "--frame-rate=20", "--format=json").rows
    assert [(row["start"], row["end"]) for row in rows] == [(0, 0.75), (0.75, 1.5)]
    assert "no file has such a name" in shotdex("shots", tmp_path / "%d.png", check=False).err
