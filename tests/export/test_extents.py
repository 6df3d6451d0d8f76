"""Exports hold all the sound, and no frame that the file lacks."""

import csv
import re
from fractions import Fraction
from xml.etree import ElementTree

import av
import numpy as np
import opentimelineio as otio
import pytest
from numbered_footage import NTSC, SOUND_RATE, number_of, numbered, numbers_in, tone, write_numbered

from shotdex.media.decode import frames
from shotdex.media.probe import probe


def claimed(export, hit, rate):
    """The frames after the last picture, by each format's independent reader."""
    [row] = csv.DictReader(export("a.csv", hit).read_text().splitlines())
    [clip] = otio.adapters.read_from_file(str(export("a.otio", hit))).video_tracks()[0].find_clips()
    edl = otio.adapters.read_from_file(str(export("a.edl", hit)), rate=float(rate))
    root = ElementTree.parse(export("a.fcpxml", hit))
    asset, used = root.find(".//asset[@hasVideo]"), root.find(".//asset-clip")
    ranges = clip.source_range, clip.available_range(), edl.video_tracks()[0][0].source_range
    return {
        otio.opentime.from_timecode(row["source_out"], round(rate)).value,
        *(each.end_time_exclusive().value for each in ranges),
        *(
            sum(Fraction(e.get(k)[:-1]) for k in ("start", "duration")) * rate
            for e in (asset, used)
        ),
        numbers_in(next(export("clips", hit).iterdir()))[-1] + 1,
    }


def seconds_of_tone(path):
    with av.open(path) as container:
        samples = np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])[0]
    loud = np.abs(samples[: len(samples) // 480 * 480]).reshape(-1, 480).max(axis=1) > 0.1
    return loud.sum() * 480 / SOUND_RATE


@pytest.mark.parametrize("times", [(), (1, 99), (3.98, 4.2)])
@pytest.mark.parametrize(("name", "sound"), [("a.mov", 4.07), ("a.mkv", 6), ("a.ts", 6)])
def test_no_format_runs_past_the_last_picture(export, tmp_path, name, sound, times):
    file = write_numbered(tmp_path / f"in-{name}", 120, NTSC, sound=tone(sound))
    assert claimed(export, (file, *times), NTSC) == {120}


@pytest.mark.parametrize("share", [0.7, 0.75, 0.8, 0.85])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_truncated_file_ends_where_its_frames_do(export, tmp_path, capsys, name, share):
    flags = {"movflags": "faststart"} if name == "a.mp4" else {}
    with av.open(file := tmp_path / f"in-{name}", "w", container_options=flags) as container:
        stream = container.add_stream("libx264", 25, {"b_strategy": "0"}, width=96, height=64)
        for number in range(200):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(numbered(number), "rgb24")))
        container.mux(stream.encode())
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    shown = [number_of(frame.rgb(96)) for frame in frames(file, probe(file))]
    unbroken = next((n for n, number in enumerate(shown) if n != number), len(shown))
    assert claimed(export, (file, 1, 8), 25) == {unbroken}
    assert "of the 8.0 seconds that it claims" in " ".join(capsys.readouterr().err.split())
    export("b.edl", (file, 7.8, 8), code=1)


@pytest.mark.parametrize("share", [0.5, 0.97, 1])
@pytest.mark.parametrize("name", ["a.mxf", "a.m2v"])
def test_files_without_an_index_have_as_many_frames_as_decode(export, tmp_path, name, share):
    file = write_numbered(tmp_path / f"in-{name}", 200, 25, "mpeg2video")
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    assert 0 <= len(list(frames(file, probe(file)))) - max(claimed(export, (file,), 25)) <= 1


@pytest.mark.parametrize("name", ["a.mov", "a.ts"])
def test_sound_that_outlasts_the_pictures_is_kept(export, tmp_path, name):
    file = write_numbered(tmp_path / f"in-{name}", 25, 25, sound=tone(6))
    clips = sorted(export("clips", (file,), (file, 4, 5)).iterdir())
    assert [seconds_of_tone(clip) for clip in clips] == pytest.approx([6, 1], abs=0.1)
    assert [numbers_in(clip) for clip in clips] == [list(range(25)), [24]]
    reel = export("reel.mp4", (file, 0.8, 3), (file, 0, 0.2))
    assert seconds_of_tone(reel) == pytest.approx(2.4, abs=0.1)
    assert numbers_in(reel) == [*range(20, 24), *[24] * 51, *range(5)]

    pictures, sound = otio.adapters.read_from_file(str(export("a.otio", (file, 0.8, 3)))).tracks
    assert [item.duration().value for item in (*pictures, *sound)] == [5, 50, 55]
    assert re.findall(r"(\S+) +C +(\S+) (\S+)", export("a.edl", (file, 0.8, 3)).read_text()) == [
        ("AA/V", "00:00:00:20", "00:00:01:00"),
        ("AA", "00:00:01:00", "00:00:03:00"),
    ]
    used = ElementTree.parse(export("a.fcpxml", (file, 0.8, 3))).findall(".//asset-clip")
    assert [(clip.get("duration"), clip.get("srcEnable")) for clip in used] == [
        ("5/25s", None),
        ("50/25s", "audio"),
    ]


def test_sound_that_comes_before_the_pictures_is_kept(export, tmp_path):
    file = write_numbered(tmp_path / "a.mkv", 25, 25, sound=tone(3), first=50)
    [clip] = export("clips", (file, 1, 2.2)).iterdir()
    assert seconds_of_tone(clip) == pytest.approx(1.2, abs=0.1)
    assert numbers_in(clip) == [*[0] * 25, *range(5)]
    pictures, sound = otio.adapters.read_from_file(str(export("a.otio", (file, 1, 2.2)))).tracks
    assert [item.duration().value for item in (*pictures, *sound)] == [25, 5, 30]


def test_a_clip_begins_with_the_frame_that_its_time_code_names(export, tmp_path):
    file = write_numbered(tmp_path / "a.mov", 25, 25)
    for clip in export("clips", (file, 0.218, 0.4), (file, 0.222, 0.4)).iterdir():
        with av.open(clip) as container:
            assert container.streams[0].metadata["timecode"] == f"00:00:00:0{numbers_in(clip)[0]}"
