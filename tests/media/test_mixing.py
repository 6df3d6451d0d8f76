import numpy as np
import pytest
from sound_makers import RATE, babble, time_code, write_tracks, write_unlabelled

from shotdex.media.audio import read_channels, read_sound
from shotdex.media.probe import probe
from shotdex.web.playback import direct_type

ANNA, BEN, SILENCE = babble(6, 1), babble(6, 2), np.zeros(6 * RATE)
TONE = 0.3 * np.sin(np.arange(6 * RATE) * 2 * np.pi * 1000 / RATE)
NOISE = np.random.default_rng(0).normal(0, 0.2, 6 * RATE)
ENGLISH, GERMAN = {"language": "eng"}, {"language": "deu"}


def gains(path, *sources):
    """How much of each source a listener's mix holds once it is mono, and an analysis's too."""
    info = probe(path)
    played = read_channels(path, info, RATE, 0, 6).mean(axis=1) * 2**0.5
    found = [
        np.abs(np.linalg.lstsq(np.column_stack(sources), mix)[0])
        for mix in (played, read_sound(path, info, RATE, 0, 6))
    ]
    assert found[0] == pytest.approx(found[1], abs=0.05)
    return pytest.approx(found[1].tolist(), abs=0.05)


def test_stereo_is_played_as_it_is_stored(tmp_path):
    path = write_tracks(tmp_path / "a.flac", [ANNA, BEN])
    played = read_channels(path, probe(path), RATE, 1, 5)
    assert np.abs(played - np.column_stack([ANNA, BEN])[RATE : 5 * RATE]).max() < 1e-4
    assert direct_type(path, probe(path)) == "audio/flac"


def test_a_channel_in_antiphase_does_not_cancel(tmp_path):
    path = write_tracks(tmp_path / "a.flac", [ANNA, -ANNA])
    assert gains(path, ANNA) == [2**0.5]
    assert direct_type(path, probe(path)) is None


@pytest.mark.parametrize("first", [SILENCE, SILENCE[:0], TONE, NOISE, time_code(6)])
def test_speakers_are_heard_beside_a_useless_default_track(tmp_path, first):
    path = write_tracks(tmp_path / "a.mka", first, ANNA, BEN)
    assert gains(path, ANNA, BEN, TONE, NOISE, time_code(6)) == [1, 1, 0, 0, 0]
    assert direct_type(path, probe(path)) is None


def test_a_default_track_without_a_decoder_is_passed_over(tmp_path):
    path = write_tracks(tmp_path / "a.mka", ANNA, BEN)
    path.write_bytes(path.read_bytes().replace(b"A_FLAC", b"A_NONE", 1))
    assert gains(path, ANNA, BEN) == [0, 1]
    assert direct_type(path, probe(path)) is None


def test_time_code_on_one_side_of_a_pair_is_left_out(tmp_path):
    path = write_tracks(tmp_path / "a.flac", [time_code(6), ANNA])
    assert gains(path, ANNA, time_code(6)) == [1, 0]
    assert direct_type(path, probe(path)) is None


def test_a_tone_is_kept_where_there_is_nothing_else(tmp_path):
    assert gains(write_tracks(tmp_path / "a.mka", SILENCE, TONE), TONE) == [1]


@pytest.mark.parametrize(("count", "used"), [(3, 2), (4, 3), (6, 3), (8, 3), (16, 11), (64, 63)])
def test_an_unlabelled_channel_is_a_microphone(tmp_path, count, used):
    channels = [ANNA if number == used else SILENCE for number in range(count)]
    assert gains(write_unlabelled(tmp_path / "a.wav", *channels), ANNA) == [1]


def test_only_bass_is_left_out_as_an_lfe_channel(tmp_path):
    bass = 0.3 * np.sin(np.arange(6 * RATE) * 2 * np.pi * 50 / RATE) * np.linspace(0, 1, 6 * RATE)
    film = write_tracks(tmp_path / "a.flac", [SILENCE, SILENCE, ANNA, bass, SILENCE, SILENCE])
    assert gains(film, ANNA, bass) == [1 / (1 + 2**0.5), 0]
    assert direct_type(film, probe(film))
    panel = write_tracks(tmp_path / "b.flac", [ANNA, SILENCE, SILENCE, BEN, SILENCE, SILENCE])
    assert gains(panel, ANNA, BEN) == [1, 1]
    assert direct_type(panel, probe(panel)) is None


@pytest.mark.parametrize("tags", [GERMAN, {"title": "Director's Commentary"}])
def test_a_dub_or_commentary_is_played_only_in_place_of_nothing(tmp_path, tags):
    path = write_tracks(tmp_path / "a.mka", ANNA, BEN, tags=[ENGLISH, tags])
    assert gains(path, ANNA, BEN) == [1, 0]
    assert direct_type(path, probe(path))
    path = write_tracks(tmp_path / "b.mka", SILENCE, BEN, tags=[ENGLISH, tags])
    assert gains(path, BEN) == [1]


def test_speakers_of_two_languages_who_take_turns_are_both_played(tmp_path):
    first, second = babble(6, 1, 0, 3), babble(6, 2, 3, 6)
    path = write_tracks(tmp_path / "a.mka", first, second, tags=[ENGLISH, GERMAN])
    assert gains(path, first, second) == [1, 1]


def test_a_delayed_copy_adds_no_echo(tmp_path):
    echo = np.roll(ANNA, 300) / 2
    assert gains(write_tracks(tmp_path / "a.mka", ANNA, echo), ANNA, echo) == [1, 0]


def test_a_browser_is_not_left_to_choose_between_the_first_track_and_the_default(tmp_path):
    path = write_tracks(tmp_path / "a.mka", BEN, ANNA, tags=[GERMAN, ENGLISH], default=1)
    assert gains(path, ANNA, BEN) == [1, 0]
    assert direct_type(path, probe(path)) is None


@pytest.mark.parametrize("is_surround", [True, False])
def test_a_mix_never_clips_and_its_stretches_join(tmp_path, is_surround):
    loud = [np.clip(babble(6, seed % 3) * 20, -1, 1) for seed in range(6)]
    path = write_tracks(tmp_path / "a.mka", *([loud] if is_surround else loud))
    whole, *parts = (read_channels(path, probe(path), RATE, *s) for s in [(0, 6), (0, 4), (4, 6)])
    assert 0.7 < np.abs(whole).max() < 0.81
    assert np.abs(np.concatenate(parts) - whole).max() < 1e-4


@pytest.mark.parametrize("default_seconds", [0, 1])
def test_a_few_words_on_a_track_that_is_mostly_silent_are_played(tmp_path, default_seconds):
    remark = babble(100, 2, 50, 52)
    default = SILENCE[: default_seconds * RATE]
    path = write_tracks(tmp_path / "a.mka", default, babble(100, 1, 0, 45), remark)
    played = read_channels(path, probe(path), RATE, 48, 52).mean(axis=1) * 2**0.5
    assert played.std() == pytest.approx(remark[48 * RATE : 52 * RATE].std(), rel=0.02)
