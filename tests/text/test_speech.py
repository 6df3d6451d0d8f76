import av
import numpy as np
import pytest

from shotdex.library.settings import Text
from shotdex.media.audio import read_sound, sound_frame
from shotdex.media.probe import probe
from shotdex.models.source import resolve_model
from shotdex.models.voice import RATE
from shotdex.models.whisper import Whisper
from shotdex.text.speech import transcribe


@pytest.fixture(scope="module")
def whisper():
    return Whisper(resolve_model(Text().speech_model), 1)


@pytest.fixture(scope="module")
def sentence(data):
    """ "in being comparatively modern." """
    path = data / "speech" / "LJ001-0002.flac"
    return read_sound(path, probe(path), RATE, 0, 2)


def tune(seconds):
    time = np.arange(seconds * RATE) / RATE
    pitch = 220 * 2 ** (np.random.default_rng(0).integers(0, 12, 4 * seconds) / 12)
    return 0.2 * sum(
        np.sin(2 * np.pi * n * pitch[(time * 4).astype(int)] * time) / n for n in (1, 2, 3)
    )


def write_tracks(path, *tracks):
    with av.open(str(path), "w") as container:
        streams = [container.add_stream("flac", RATE, layout="mono") for _ in tracks]
        for stream, samples in zip(streams, tracks, strict=True):
            container.mux([*stream.encode(sound_frame(samples, RATE)), *stream.encode()])
    return path


def test_silence_noise_and_music_never_reach_whisper(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 10 * RATE)
    path = write_tracks(tmp_path / "a.mka", np.zeros(10 * RATE), noise, tune(10))
    assert transcribe(path, probe(path), 0, 10, lambda: pytest.fail("no voice is there")) == []


def test_quiet_speech_on_a_second_track_is_found_at_its_time(sentence, whisper, tmp_path):
    voice = np.zeros(20 * RATE)
    voice[12 * RATE : 14 * RATE] = sentence / 50
    path = write_tracks(tmp_path / "a.mka", tune(20), voice)
    [cue] = transcribe(path, probe(path), 0, 20, lambda: whisper)
    assert "comparatively modern" in cue.text.lower()
    assert (cue.start, cue.end) == pytest.approx((12, 14), abs=0.6)


def test_a_cut_between_pieces_neither_splits_nor_repeats_a_sentence(sentence, whisper, tmp_path):
    path = write_tracks(tmp_path / "a.mka", np.pad(sentence, 9 * RATE))
    spans = [(0, 10), (10, 20)]
    [cue] = [cue for span in spans for cue in transcribe(path, probe(path), *span, lambda: whisper)]
    assert "being comparatively modern" in cue.text.lower()


def test_speech_is_searchable_until_subtitles_replace_it(sentence, shotdex, tmp_path):
    path = write_tracks(tmp_path / "radio.mka", np.pad(sentence, 5 * RATE))
    library = ["--library", tmp_path / "library", "--format", "json"]
    shotdex("index", path, "--only", "speech", *library)
    [hit] = shotdex("search", '"comparatively modern"', *library).rows
    assert hit["evidence"] == "speech" and 4 < hit["start"] < hit["end"] < 8

    path.with_suffix(".srt").write_text("00:00:05,000 --> 00:00:07,000\nCorrected.\n")
    shotdex("index", "--only", "speech", *library)
    assert [row["source"] for row in shotdex("transcript", *library).rows] == ["subtitles"]
