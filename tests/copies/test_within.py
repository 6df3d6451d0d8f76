import numpy as np
import pytest
from copy_footage import FPS, cut, film, tune

from shotdex.cli.main import main
from shotdex.copies import query
from shotdex.copies.batch_lookup import copies_within
from shotdex.copies.detector import CopyDetector
from shotdex.library.library import Library
from shotdex.media.encode import SOUND_RATE, write_video


def test_files_are_read_only_in_doubt_and_no_video_takes_two_turns(tmp_path, monkeypatch):
    def index(path):
        options = ["--only", "fingerprints", "--cores", "1", "--library", str(tmp_path / "library")]
        assert main(["index", str(path), *options]) == 0

    def within():
        turns.clear()
        read.clear()
        detector = CopyDetector(Library(tmp_path / "library"))
        copies = copies_within(detector, report=lambda done, total: turns.append(done))
        return {(copy.query.stem, copy.video.stem): copy for copy in copies}

    turns, read, frames = [], [], query.frames
    monkeypatch.setattr(query, "frames", lambda *a: read.append(a[0].stem) or frames(*a))
    (videos := tmp_path / "videos").mkdir()
    original, sound = film("astronaut", 8), tune(8, 0)
    write_video(videos / "original.mp4", original, FPS, sound)
    write_video(videos / "excerpt.mp4", cut(original, 2, 8), FPS, cut(sound, 2, 8, SOUND_RATE))
    index(videos)
    first = within()
    assert first["excerpt", "original"].evidence == "picture+sound"
    assert (len(turns), read) == (2, [])
    assert within() == first and not turns

    # Its samples cannot show that the copy ends where they stop agreeing.
    remix = np.concatenate([cut(original, 1, 4)[:, :, ::-1], film("coins", 3)])
    (drive := tmp_path / "drive").mkdir()
    write_video(drive / "remix.mp4", remix, FPS)
    index(drive)
    drive.rename(tmp_path / "unplugged")
    copy = within()["remix", "original"]
    assert (copy.start, copy.end) == pytest.approx((1, 4), abs=0.4)
    assert (len(turns), read) == (1, [])
    within()
    assert not turns
    (tmp_path / "unplugged").rename(drive)
    assert ("remix", "original") in within()
    assert (len(turns), read) == (1, ["remix"])
