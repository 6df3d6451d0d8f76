"""Small files that claim to be huge, read by a command that has a gigabyte and a half."""

import json
import os
import resource
import struct
import subprocess
import sys
import wave
import zlib
from pathlib import Path

import av
import numpy as np
import pytest
from media_makers import pan, write_video

from shotdex.errors import MediaError
from shotdex.media.audio import read_sound
from shotdex.media.probe import probe
from shotdex.media.tracks import read_tracks

PICTURES = pan("coffee", 50, (64, 48))


def png_bomb(path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(10**6))))


def enlarged(path, first):
    """Motion JPEG whose frames from `first` on claim 16,000 pixels a side."""

    def full_range(stream):
        stream.pix_fmt = "yuvj420p"

    size = b"\x08" + struct.pack(">HH", 48, 64)
    parts = write_video(path, PICTURES, codec="mjpeg", prepare=full_range).read_bytes().split(size)
    huge = b"\x08" + struct.pack(">HH", 16_000, 16_000)
    path.write_bytes(size.join(parts[: first + 1]) + huge + huge.join(parts[first + 1 :]))


def with_duration(path, seconds):
    data = write_video(path, PICTURES).read_bytes()
    path.write_bytes(data.replace(struct.pack(">d", 2000), struct.pack(">d", seconds * 1000)))


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """For each file's stem, when its last shot ends and what was said of it."""
    folder = tmp_path_factory.mktemp("limits")
    png_bomb(folder / "photo.png")
    png_bomb(folder / "disguised.mp4")
    (folder / "declared.y4m").write_bytes(b"YUV4MPEG2 W16000 H16000 F25:1\nFRAME\n" + bytes(999))
    enlarged(folder / "huge.mkv", 0)
    enlarged(folder / "grows.mkv", 25)
    parts = [pan("coffee", 25, size) for size in ((64, 48), (320, 180))]
    parts = [write_video(folder / "resized.ts", part).read_bytes() for part in parts]
    (folder / "resized.ts").write_bytes(b"".join(parts))
    with_duration(folder / "overstated.mkv", 900 * 3600)
    with_duration(folder / "understated.mkv", 0.5)
    for name, hours in (("sparse", 900), ("endless", 2000)):
        write_video(folder / f"{name}.mkv", PICTURES[:2], times=[0, hours * 3600])
    write_video(folder / "rapid.mp4", PICTURES, 1_000_000)

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1500 * 2**20, 1500 * 2**20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    command = [sys.executable, "-m", "shotdex", "shots", folder, "--cores=1", "--format=json"]
    env = os.environ | {"MALLOC_ARENA_MAX": "2"}
    done = subprocess.run(command, preexec_fn=cap, env=env, capture_output=True, text=True)
    ends = {Path(row["video"]).stem: row["end"] for row in json.loads(done.stdout)}
    said = {Path(line.split(": ")[0]).stem: line for line in done.stderr.splitlines()}
    assert set(said) <= {path.stem for path in folder.iterdir()}, done.stderr
    return lambda stem: (ends.get(stem), said.get(stem, ""))


@pytest.mark.parametrize(
    ("stem", "reason"),
    [
        ("photo", "limit of 260 megapixels"),
        ("disguised", "not a media format"),
        ("declared", "limit of 67 megapixels"),
        ("huge", "limit of 67 megapixels"),
        ("endless", "limit of 1,000 hours"),
        ("sparse", "span 900 hours"),
    ],
)
def test_what_is_past_a_limit_is_refused(outcomes, stem, reason):
    end, said = outcomes(stem)
    assert end is None and reason in said


@pytest.mark.parametrize("stem", ["resized", "overstated", "understated"])
def test_a_change_of_size_or_a_false_duration_loses_nothing(outcomes, stem):
    assert outcomes(stem) == (pytest.approx(2.0, abs=0.05), "")


def test_a_video_is_kept_until_it_grows_too_large(outcomes):
    end, said = outcomes("grows")
    assert end == 1.0 and "after 1.0 seconds" in said


def test_a_million_frames_a_second(outcomes):
    assert outcomes("rapid") == (pytest.approx(50e-6, abs=5e-6), "")


def write_tone(path, rate, channels):
    tone = (8000 * np.sin(np.arange(4000) / 5)).astype("<i2")
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(tone.repeat(channels).tobytes())
    return path


@pytest.mark.parametrize(("rate", "channels"), [(1, 1), (10**9, 1), (8000, 500)])
def test_absurd_sound_is_refused(tmp_path, rate, channels):
    with pytest.raises(MediaError):
        probe(write_tone(tmp_path / "a.wav", rate, channels))


@pytest.mark.parametrize("channels", [3, 9, 16, 64])
def test_many_channels_are_mixed_down(tmp_path, channels):
    path = write_tone(tmp_path / "a.wav", 8000, channels)
    assert 0.05 < read_sound(path, probe(path), 16000, 0, 0.4).std() < 1


def test_several_sound_tracks(tmp_path):
    with av.open(path := tmp_path / "a.mp4", "w") as container:
        tracks = [container.add_stream("aac", 8000, layout=name) for name in ("5.1", "mono")]
        for level, track in zip((0.1, 0.4), tracks, strict=True):
            tone = np.tile(level * np.sin(np.arange(8000) / 5), (track.channels, 1))
            frame = av.AudioFrame.from_ndarray(tone.astype(np.float32), "fltp", track.layout.name)
            frame.sample_rate, frame.pts = 8000, 0
            container.mux(track.encode(frame) + track.encode(None))
    first, second = (sound.samples.std() for sound in read_tracks(path, probe(path), 8000, 0, 1))
    assert first > 0.03 and second == pytest.approx(0.4 / 2**0.5, rel=0.1)
