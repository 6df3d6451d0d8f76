import os
import wave

import cv2
import numpy as np
import pytest
from copy_footage import FPS, HEIGHT, WIDTH, branded, cut, film, photo, tune
from PIL import Image

from shotdex.cli.main import main
from shotdex.copies.batch_lookup import copies_of_files
from shotdex.copies.detector import CopyDetector
from shotdex.evaluation.copy_queries.plan import PICTURE_TRANSFORMATIONS, plan_queries
from shotdex.evaluation.copy_queries.render import write_query
from shotdex.library.library import Library
from shotdex.media.audio import filter_sound
from shotdex.media.encode import SOUND_RATE, write_video
from shotdex.media.packaged import packaged_clips
from shotdex.workers import isolated


@pytest.fixture
def find(detector, tmp_path):
    def find(frames, sound=None, rate=FPS, **options):
        write_video(tmp_path / "query.mp4", map(np.ascontiguousarray, frames), rate, sound)
        return detector.find(tmp_path / "query.mp4", **options)

    return find


def assert_spans(copies, *expected, within=0.4):
    """Each of `expected` is a video's name, then the query's two times and the video's."""
    assert [copy.video.stem for copy in copies] == [name for name, *_ in expected]
    for copy, (_, *times) in zip(copies, expected, strict=True):
        found = copy.query_start, copy.query_end, copy.start, copy.end
        assert found == pytest.approx(times, abs=within)


@pytest.mark.parametrize("picture", PICTURE_TRANSFORMATIONS)
def test_an_edited_copy_inside_other_footage_is_located(detector, tmp_path, picture):
    source = detector.library.folder.parent / "videos" / "long.mp4"
    bikes = [path for path in packaged_clips() if path.stem == "bikes"]
    plans = plan_queries([source], bikes, 2, seed=3, lengths=(4, 4))
    plan = [plan for plan in plans if plan.picture == picture][1]
    write_query(plan, tmp_path / "query.mp4", 320)
    truth = plan.truth
    times = truth.query_start, truth.query_end, truth.start, truth.end
    assert_spans(detector.find(tmp_path / "query.mp4"), ("long", *times), within=0.55)


@pytest.mark.parametrize(
    "edit",
    [
        lambda frames: frames[:, :, ::-1],
        lambda frames: np.rot90(frames, 1, (1, 2)),
        lambda frames: np.rot90(frames, 3, (1, 2)),
        lambda frames: np.pad(frames, ((0, 0), (150, 150), (0, 0), (0, 0))),
    ],
    ids=["mirrored", "turned left", "turned right", "padded upright"],
)
def test_three_seconds_are_found_however_they_lie(find, films, edit):
    assert_spans(find(edit(cut(films["long"], 20, 23))), ("long", 0, 3, 20, 23))


@pytest.mark.parametrize("rate", [8, 18])
def test_speed_changes(find, films, rate):
    copies = find(cut(films["long"], 12, 18), rate=rate)
    assert_spans(copies, ("long", 0, 6 * FPS / rate, 12, 18))


def test_every_source_of_a_compilation_dark_footage_included(find, films):
    parts = [cut(films["cat"], 6, 9), cut(films["dark"], 1, 4), cut(films["long"], 33, 36)]
    expected = ("cat", 0, 3, 6, 9), ("dark", 3, 6, 1, 4), ("long", 6, 9, 33, 36)
    assert_spans(find(np.concatenate(parts)), *expected, within=0.5 / FPS)


@pytest.mark.parametrize("name", ["long", "fixed"])
def test_both_parts_of_a_copy_without_its_middle(find, films, name):
    copies = find(np.concatenate([cut(films[name], 2, 6), cut(films[name], 9, 13)]))
    assert_spans(copies, (name, 0, 4, 2, 6), (name, 4, 8, 9, 13), within=0.7)


def test_a_copy_longer_than_a_window_is_one_span(find, films):
    assert_spans(find(cut(films["long"], 3, 43)), ("long", 0, 40, 3, 43))


def test_a_fixed_camera_matches_at_the_right_time_only(find, films):
    assert_spans(find(cut(films["fixed"], 22, 26)), ("fixed", 0, 4, 22, 26))
    assert find(film("motorcycle_left", 6, seed=99, pan=False)) == []


def test_blank_frames_and_shared_captions_make_no_match(find):
    black = np.zeros((4 * FPS, HEIGHT, WIDTH, 3), np.uint8)
    other = np.concatenate([film("gravel", 4), film("moon", 4), black])
    assert find(np.concatenate([black, black + 128, branded(other)])) == []


def test_a_still_finds_its_frame(detector, films, tmp_path):
    Image.fromarray(films["long"][217][10:-10, 20:-10]).save(tmp_path / "frame.jpg")
    copies = detector.find(tmp_path / "frame.jpg")
    assert_spans(copies, ("long", 0, 0, 217 / FPS, 218 / FPS), within=0.01)


def test_a_photo_is_found_in_a_video_and_in_another_photo(find, detector, tmp_path):
    small = cv2.resize(photo("flower"), (200, 150), interpolation=cv2.INTER_AREA)
    assert_spans(find([small] * 4 * FPS), ("flower", 0, 4, 0, 0))
    Image.fromarray(small).save(tmp_path / "small.jpg")
    assert_spans(detector.find(tmp_path / "small.jpg"), ("flower", 0, 0, 0, 0))


def _with_caption(picture):
    cv2.putText(picture, "WHAT A DAY", (30, 250), 0, 1.6, (0, 0, 0), 9)
    return cv2.putText(picture, "WHAT A DAY", (30, 250), 0, 1.6, (255, 255, 255), 4)


def _with_a_cat(picture):
    outline = cv2.ellipse(np.zeros((300, 400), np.uint8), (70, 200), (40, 75), 30, 0, 360, 1, -1)
    return cv2.copyTo(np.roll(photo("chelsea"), -150, axis=1), outline, picture)


@pytest.mark.parametrize(
    ("edit", "is_copy"),
    [
        (_with_caption, True),
        (lambda picture: cv2.circle(picture, (330, 70), 45, (20, 60, 240), -1), True),
        (lambda picture: picture[30:, 50:], True),
        (_with_a_cat, False),
    ],
    ids=["caption", "logo", "crop", "a cat walks in"],
)
def test_a_photo_is_a_copy_with_what_is_drawn_on_it_but_not_with_another_thing_in_it(
    detector, tmp_path, edit, is_copy
):
    Image.fromarray(edit(photo("flower").copy())).save(tmp_path / "photo.jpg")
    best = max(detector.find(tmp_path / "photo.jpg", 0), key=lambda copy: copy.score)
    assert (best.video.stem, best.is_copy) == ("flower", is_copy)


def test_an_inset_is_followed_from_window_to_window_as_a_page_scrolls(find, films):
    def screens():
        for number, frame in enumerate(cut(films["long"], 3, 40)):
            screen, top = np.full((320, 148, 3), 240, np.uint8), abs(2 * number % 440 - 220)
            screen[top : top + 72, 10:138] = frame[::2, ::2]
            yield screen

    copies = find(screens())
    assert_spans(copies, ("long", 0, 37, 3, 40))
    assert copies[0].edits == ("inset",)


def test_motion_so_fast_that_no_two_frames_are_alike(tmp_path):
    corners = np.random.default_rng(0).integers(0, 140, (24 * 6, 2))
    frames = np.array([photo("china")[y : y + HEIGHT, x : x + WIDTH] for x, y in corners])
    write_video(tmp_path / "shaky.mp4", frames, 24)
    write_video(tmp_path / "query.mp4", frames[25:], 24)
    options = ["--only", "fingerprints", "--cores", "1", "--library", str(tmp_path / "library")]
    assert main(["index", str(tmp_path / "shaky.mp4"), *options]) == 0
    copies = CopyDetector(Library(tmp_path / "library")).find(tmp_path / "query.mp4")
    assert_spans(copies, ("shaky", 0, 119 / 24, 25 / 24, 6))


def test_a_motionless_scene_is_found_behind_an_inset(find, films):
    frames = cut(films["slide"], 0, 4).copy()
    frames[:, 20:92, 100:228] = film("coffee", 4, 9)[:, ::2, ::2]
    assert [copy.video.stem for copy in find(frames)] == ["slide"]


def test_sound_tells_the_time_where_nothing_moves(find, films):
    copies = find(cut(films["slide"], 0, 5), cut(tune(20, 1), 11, 16, SOUND_RATE))
    assert_spans(copies, ("slide", 0, 5, 11, 16))
    assert copies[0].evidence == "picture+sound"


def test_other_pictures_over_the_same_music_are_mentioned_but_are_no_copy(find):
    copies = find(film("gravel", 6), cut(tune(45, 0), 10, 16, SOUND_RATE))
    assert_spans(copies, ("long", 0, 6, 10, 16), within=0.7)
    assert copies[0].is_sound_only and not copies[0].is_copy


def _tinted(frames, tint=(1, 1, 1)):
    return (frames.mean(axis=3, keepdims=True) * tint).astype(np.uint8)


def _inset(frames):
    outer = film("coffee", len(frames) / FPS, 9)
    outer[:, 20:92, 100:228] = frames[:, ::2, ::2]
    return outer


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda frames: frames, ()),
        (lambda frames: np.pad(frames, ((0, 0), (40, 40), (0, 0), (0, 0))), ()),
        (lambda frames: frames[:, :, ::-1], ("mirrored",)),
        (lambda frames: np.rot90(frames, -1, (1, 2)), ("turned 90°",)),
        (lambda frames: frames[:, 10:-10, 40:-20], ("cropped",)),
        (_inset, ("inset",)),
        (lambda frames: branded(_tinted(frames)), ("cropped", "colour removed")),
        (lambda frames: _tinted(frames, (1, 0.85, 0.65)), ("colour removed",)),
    ],
    ids=["plain", "bars", "mirror", "turn", "crop", "inset", "grey behind bars", "sepia"],
)
def test_edits_are_named(find, films, edit, words):
    assert [copy.edits for copy in find(edit(cut(films["long"], 4, 8)))] == [words]


@pytest.mark.parametrize(("rate", "words"), [(15, "sped up"), (9, "slowed to")])
def test_a_change_of_speed_is_named_and_its_sound_is_still_the_same(find, films, rate, words):
    sound = cut(tune(45, 0), 4, 12, SOUND_RATE)
    sound = filter_sound(sound, SOUND_RATE, ("atempo", str(rate / FPS)))
    ((edit,),) = (copy.edits for copy in find(cut(films["long"], 4, 12), sound, rate))
    name, speed = edit[:-1].rsplit(" ", 1)
    assert (name, float(speed)) == (words, pytest.approx(rate / FPS, abs=0.015))


def test_other_sound_is_named(find, films):
    (copy,) = find(cut(films["long"], 4, 9), tune(5, 7))
    assert (copy.evidence, copy.edits) == ("picture", ("sound replaced",))


def test_each_cutaway_over_the_library_sound_is_named(find, films):
    frames = cut(films["long"], 0, 18).copy()
    frames[: 4 * FPS], frames[14 * FPS :] = film("gravel", 4), film("gravel", 4, 1)
    copies = find(frames, cut(tune(45, 0), 0, 18, SOUND_RATE))
    spans = [("long", start, end, start, end) for start, end in [(0, 4), (4, 14), (14, 18)]]
    assert_spans(copies, *spans, within=0.7)
    assert [copy.is_sound_only for copy in copies] == [True, False, True]


def test_a_crash_of_the_decoder_costs_one_query(detector, films, tmp_path, monkeypatch):
    def crashing(name, address, path):
        return isolated(os.abort) if path.stem == "bad" else isolated(name, address, path)

    monkeypatch.setattr("shotdex.copies.detector.isolated", crashing)
    write_video(good := tmp_path / "good.mp4", cut(films["long"], 20, 23), FPS)
    copies, problems = copies_of_files(detector, [tmp_path / "bad.mp4", good])
    assert [copy.query for copy in copies] == [good]
    assert problems == {tmp_path / "bad.mp4": "the decoder crashed"}


def test_a_sound_file_is_matched_by_its_sound(detector, tmp_path):
    with wave.open(str(tmp_path / "song.wav"), "w") as file:
        file.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        file.writeframes((cut(tune(45, 0), 30, 38, SOUND_RATE) * 30000).astype("<i2").tobytes())
    assert_spans(detector.find(tmp_path / "song.wav"), ("long", 0, 8, 30, 38), within=0.7)
