"""`shotdex copies --report` and `--side-by-side`."""

import base64
import hashlib
import html
import os
import re
import shutil
from importlib.metadata import version

import av
import cv2
import numpy as np
import pytest
from copy_footage import FPS, cut, film, tune
from PIL import Image

from shotdex.media.encode import SOUND_RATE, write_video
from shotdex.media.jpeg import from_jpeg

MARKUP = "<img src=x onerror=alert(1)> {{ 7 }}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shotdex):
    """The clip has 3 s of its own, then seconds 2 to 7 of the source, mirrored."""
    folder = tmp_path_factory.mktemp("evidence")
    (folder / "drive").mkdir()
    source, other, sound = film("astronaut", 9, 1), film("coins", 6, 2), tune(9, 3)
    write_video(folder / "drive" / "source.mp4", source, FPS, sound)
    clip = np.concatenate([cut(other, 0, 3), cut(source, 2, 7)[:, :, ::-1]])
    write_video(folder / f"{MARKUP}.mp4", clip, FPS)
    write_video(folder / "stranger.mp4", other, FPS)
    write_video(folder / "dubbed.mp4", other, FPS, cut(sound, 1, 7, SOUND_RATE))
    (folder / "drive" / "unfinished.mp4").write_text("a recording that may yet be mended")
    Image.fromarray(source[4 * FPS]).save(folder / "frame.png")
    shotdex(
        "index", "drive", "--only", "fingerprints", "--library", "library", "--cores", 1, cwd=folder
    )
    return folder


@pytest.fixture
def copies(shotdex, folder):
    return lambda *words, **how: shotdex(
        "copies", *words, "--library", "library", cwd=folder, **how
    )


@pytest.fixture
def report(copies, tmp_path):
    def run(*queries):
        copies(*queries, "--report", tmp_path / "evidence.html")
        return (tmp_path / "evidence.html").read_text()

    return run


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def likeness_of_pairs(page):
    """Of each left picture, mirrored, and the right one."""
    found = re.findall(r'<figure class="picture">\s*<img src="data:image/jpeg;base64,([^"]+)', page)
    greys = [cv2.resize(from_jpeg(base64.b64decode(each))[..., 1], (64, 36)) for each in found]
    pairs = zip(greys[::2], greys[1::2], strict=True)
    return [np.corrcoef(left[:, ::-1].ravel(), right.ravel())[0, 1] for left, right in pairs]


def test_the_report_stands_by_itself(report, folder):
    page = report(f"{MARKUP}.mp4")
    assert sha256(folder / f"{MARKUP}.mp4") in page and sha256(folder / "drive/source.mp4") in page
    assert html.escape(MARKUP) in page and "<img src=x" not in page and "<script" not in page
    assert set(re.findall(r'(?:src|href)="(data:|#|[^"]*)', page)) == {"data:", "#"}
    for words in (f"shotdex {version('shotdex')}", "mirrored", "not a probability"):
        assert words in page
    assert re.search(r"Not in the library: 0:00:00.000 to 0:00:03.000", page)
    assert re.search(r"time code</span> 00:00:0(1:[12].|2:0.) to 00:00:0(6:2.|7:0.)", page)
    assert len(likeness := likeness_of_pairs(page)) == 3 and min(likeness) > 0.97


def test_with_the_drive_away_the_report_has_stored_pictures(report, folder):
    away = (folder / "drive").rename(folder / "away")
    try:
        page = report(f"{MARKUP}.mp4")
    finally:
        away.rename(folder / "drive")
    assert f"begins with <code>{sha256(folder / 'drive/source.mp4')[:20]}</code>" in page
    assert len(likeness := likeness_of_pairs(page)) == 3 and min(likeness) > 0.9


def test_each_kind_of_query_gets_its_verdict(report, folder, tmp_path):
    (broken := tmp_path / "broken.mp4").write_text("not a video")
    odd = shutil.copy(folder / "frame.png", tmp_path / os.fsdecode(b"\xff.png"))
    page = report("stranger.mp4", "dubbed.mp4", odd, broken)
    nothing, dubbed, still = re.findall('class="verdict">(.*)<', page)
    assert nothing == "No source in the library." and sha256(folder / "stranger.mp4") in page
    assert dubbed.startswith("Its pictures are not in the library, but")
    assert still == "This picture is in the library."
    assert page.count('<figure class="sound">') == 2 and "broken.mp4: damaged" in page
    assert str(tmp_path) not in page


def test_the_command_says_that_there_is_no_source(copies, tmp_path):
    done = copies("stranger.mp4", "--side-by-side", tmp_path / "both.mp4")
    assert "stranger.mp4: No source in the library." in done.err and not any(tmp_path.iterdir())


def test_a_library_file_by_another_name_is_not_said_to_be_absent(copies, folder, tmp_path):
    (tmp_path / "mount").symlink_to(folder / "drive")
    assert "No other source in the library." in copies(tmp_path / "mount/source.mp4").err


def test_the_side_by_side_video_holds_the_stretch(copies, tmp_path):
    copies(f"{MARKUP}.mp4", "--side-by-side", tmp_path / "both.mp4")
    with av.open(tmp_path / "both.mp4") as video:
        assert video.duration / av.time_base == pytest.approx(5, abs=0.4)
        rgb = list(video.decode(video=0))[2 * FPS].to_ndarray(format="rgb24")[:360]
    assert np.corrcoef(rgb[:, 639::-1].ravel(), rgb[:, -640:].ravel())[0, 1] > 0.97


def test_footage_is_never_overwritten(copies, shotdex, folder, tmp_path):
    (link := tmp_path / "link.html").hardlink_to(folder / "drive/source.mp4")
    before = {path: sha256(path) for path in folder.glob("**/*.mp4")}
    for words, cause in [
        (["--side-by-side", "dubbed.mp4"], "already there"),
        (["--side-by-side", "stranger.mp4", "--overwrite"], "one of the videos"),
        (["--side-by-side", "drive/source.mp4", "--overwrite"], "a file of the library"),
        (["--side-by-side", "drive/unfinished.mp4", "--overwrite"], "a file of the library"),
        (["--report", link, "--overwrite"], "a file of the library"),
        (["--report", "dubbed.mp4", "--overwrite"], "an .html file"),
    ]:
        done = copies("stranger.mp4", *words, check=False)
        assert done.code == 1 and cause in done.err
    marks = ["--marks", "labels", "-o", "drive/source.mp4", "--overwrite", "--library", "library"]
    assert "a file of the library" in shotdex("export", *marks, cwd=folder, check=False).err
    assert {path: sha256(path) for path in before} == before
