import numpy as np
import pytest
from sound_makers import RATE, babble, time_code, write_tracks, write_unlabelled

from shotdex.fixes import sound
from shotdex.fixes.declaring import OlderVideo
from shotdex.library.library import Library
from shotdex.library.settings import LibrarySettings
from shotdex.media.probe import probe
from shotdex.store.jobs import compute
from shotdex.text import speech
from shotdex.text.planning import use_text
from shotdex.text.spoken import SpokenCue
from shotdex.upkeep import add_and_scan

ANNA, BEN, SILENCE = babble(3, 1), babble(3, 2), np.zeros(3 * RATE)
FIRST = SpokenCue("", 0, 4.6, "It is of the first importance that the letter used should be fine.")
SECOND = SpokenCue("", 5, 9.8, "Nor is Mr. Quilter's manner less interesting than his matter.")


@pytest.mark.parametrize(
    ("tracks", "is_affected"),
    [
        ([ANNA], False),
        ([[ANNA, BEN]], False),
        ([ANNA, SILENCE, ANNA], False),
        ([[ANNA, BEN, ANNA, SILENCE, BEN, BEN]], False),
        ([[ANNA, -ANNA]], True),
        ([SILENCE, ANNA], True),
        ([ANNA, BEN], True),
        ([[time_code(3), ANNA]], True),
        ([[SILENCE, SILENCE, SILENCE, ANNA, SILENCE, SILENCE]], True),
    ],
)
def test_fingerprints_are_redone_only_if_the_mix_has_changed(tmp_path, tracks, is_affected):
    path = write_tracks(tmp_path / "a.mka", *tracks)
    assert sound.differs_from_default_track(path, probe(path)) == is_affected


def test_fingerprints_of_an_unlabelled_recording_are_redone(tmp_path):
    path = write_unlabelled(tmp_path / "a.wav", SILENCE, SILENCE, ANNA)
    assert sound.differs_from_default_track(path, probe(path))


def is_redone(path, stored, monkeypatch):
    """In a library that holds these cues for the file."""
    library = Library(path.with_name("library"), create=True)
    add_and_scan(library, [path])
    monkeypatch.setattr(speech, "transcribe", lambda *_: stored)
    settings = LibrarySettings.check({"text": {"screen_text": False}})
    for artifact in use_text(library, settings).passages.upstream().values():
        compute(library, artifact)
    [(video, info)] = library.catalogue.infos().items()
    return sound.has_speech_that_was_missed(OlderVideo(library, video, path, info, info, []))


@pytest.mark.parametrize(
    ("layout", "stored", "is_affected"),
    [
        (lambda a, b: [np.r_[a, b]], [FIRST, SECOND], False),
        (lambda a, b: [a, a], [FIRST], False),
        (lambda a, b: [np.r_[a, b]], [FIRST], True),
        (lambda a, b: [a, b], [FIRST], True),
        (lambda a, b: [[a, -a]], [], True),
    ],
)
def test_speech_is_redone_only_if_a_voice_was_missed(
    speakers, tmp_path, monkeypatch, layout, stored, is_affected
):
    path = write_tracks(tmp_path / "a.mka", *layout(*speakers))
    assert is_redone(path, stored, monkeypatch) == is_affected


def test_speech_that_was_translated_is_redone(speakers, german, tmp_path, monkeypatch):
    path = write_tracks(tmp_path / "a.mka", np.r_[speakers[0], SILENCE[: RATE // 4], german])
    text = "Good morning, ladies and gentlemen. Today we speak of the history of the city."
    assert is_redone(path, [FIRST, SpokenCue("", 5, 11.5, text)], monkeypatch)
