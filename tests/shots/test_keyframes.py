import av
import cv2
import numpy as np
import pytest
from media_makers import pan, photo, write_shots, write_video
from PIL import Image
from take_makers import take, with_event

from shotdex.library import batches
from shotdex.media.jpeg import from_jpeg
from shotdex.shots.files import find_shots
from shotdex.shots.subject import for_the_model, subject_of
from shotdex.shots.tasks import KeyframeSettings


def analyse(path):
    return find_shots([path], KeyframeSettings(), threads=1)[0]


def distance_to_nearest(jpeg, pictures):
    keyframe = from_jpeg(jpeg).astype(int)
    return min(np.abs(keyframe - picture).mean() for picture in pictures)


def test_no_keyframe_is_black_a_flash_or_part_of_a_transition(tmp_path):
    first, second, third = pan("coffee", 75), pan("chelsea", 100), pan("astronaut", 75)
    ramp = np.linspace(0, 1, 25)
    video = [
        *[first[0] * 0] * 25,
        *[picture * share for picture, share in zip(first, ramp, strict=False)],
        *first[25:50],
        *[a * (1 - s) + b * s for a, b, s in zip(first[50:], second, ramp, strict=False)],
        *second[25:48],
        *[np.minimum(picture + 150.0, 255) for picture in second[48:52]],
        *second[52:75],
        *[picture * (1 - share) for picture, share in zip(second[75:], ramp, strict=True)],
        *[picture * share for picture, share in zip(third, ramp, strict=False)],
        *third[25:],
    ]
    found = analyse(write_video(tmp_path / "a.mp4", [p.astype(np.uint8) for p in video]))
    assert len(found.keyframes) >= 3
    for keyframe in found.keyframes:
        assert distance_to_nearest(keyframe.jpeg, first + second + third) < 8, keyframe.time


def test_a_fade_under_a_watermark_is_one_boundary_and_no_keyframe(tmp_path):
    shares = [1] * 40 + [*np.linspace(1, 0, 15)] + [0] * 20
    video = [p * s for p, s in zip(pan("coffee", 75), shares, strict=True)]
    video += [p * s for p, s in zip(pan("china", 75), shares[::-1], strict=True)]
    video = [picture.astype(np.uint8) for picture in video]
    for picture in video:
        cv2.putText(picture, "Archive copy - not for broadcast", (10, 225), 0, 0.55, (255,) * 3, 2)
    found = analyse(write_video(tmp_path / "a.mp4", video))
    assert len(found.shots) == 2 and 2.2 <= found.shots[1][0] <= 3.8
    assert all(keyframe.time < 1.7 or keyframe.time > 4.3 for keyframe in found.keyframes)


def test_keyframes_follow_change_and_not_duration(tmp_path):
    def count(name, pictures):
        found = analyse(write_video(tmp_path / name, pictures, rate=5))
        assert len(found.shots) == 1
        return len(found.keyframes)

    wide = np.hstack([photo(name) for name in ("coffee", "chelsea", "astronaut")])
    assert count("short.mp4", [photo("coffee")] * 50) == 1
    assert count("long.mp4", take("tripod", 200)) == 1
    assert count("handheld.mp4", take("handheld", 200)) <= 2
    assert count("drift.mp4", [wide[:, x // 3 : x // 3 + 320] for x in range(200)]) >= 2
    assert count("pan.mp4", [wide[:, x : x + 320] for x in range(0, 400, 8)]) >= 3


@pytest.mark.parametrize("slides_in", [False, True])
@pytest.mark.parametrize("kind", ["tripod", "water", "pan", "handheld"])
def test_a_brief_event_in_a_corner_gets_a_keyframe_and_a_close_up(tmp_path, kind, slides_in):
    pictures = with_event(take(kind, 200), 111, slides_in)  # from 22.2 to 25.2 s
    keyframes = analyse(write_video(tmp_path / "a.mp4", pictures, rate=5)).keyframes
    [close_up] = [keyframe for keyframe in keyframes if subject_of(keyframe.jpeg)]
    assert 22.2 < close_up.time < 25.2
    assert any(22.2 < k.time < 25.2 for k in keyframes if k != close_up)
    assert subject_of(close_up.jpeg) == pytest.approx((288, 24, 64, 48), abs=14)
    shown = for_the_model(close_up.jpeg)
    assert shown.shape[:2] == pytest.approx((48, 64), abs=14)
    assert cv2.mean(shown) == pytest.approx(cv2.mean(photo("flower")), abs=35)
    assert len(keyframes) <= (12 if kind == "pan" else 5)


def test_a_close_up_keeps_more_detail_than_a_keyframe(tmp_path):
    path = write_video(tmp_path / "a.mp4", with_event(take("tripod", 200), 111), rate=5)
    keyframes = find_shots([path], KeyframeSettings(size=160), threads=1)[0].keyframes
    widths = {(bool(subject_of(k.jpeg)), from_jpeg(k.jpeg).shape[1]) for k in keyframes}
    assert widths == {(False, 160), (True, 320)}


def test_an_event_across_the_edge_of_two_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "MAX_PIECE_SECONDS", 40)
    pictures = with_event(take("water", 400), 192, slides_in=True)
    keyframes = analyse(write_video(tmp_path / "a.mp4", pictures, rate=5)).keyframes
    close_ups = [keyframe.time for keyframe in keyframes if subject_of(keyframe.jpeg)]
    assert close_ups and all(38.4 < time < 41.4 for time in close_ups)


def test_dark_footage_has_its_cuts_and_keyframes_that_can_be_seen(tmp_path):
    shots = [pan(name, 40) for name in ("coffee", "china", "astronaut")]
    dark = [cv2.convertScaleAbs(picture, alpha=0.08) for shot in shots for picture in shot]
    found = analyse(write_video(tmp_path / "a.mp4", dark, options={"crf": "16"}))
    assert found.shots == [(0, 1.6), (1.6, 3.2), (3.2, 4.8)]
    Image.fromarray(dark[0]).save(tmp_path / "a.png")
    keyframes = found.keyframes + analyse(tmp_path / "a.png").keyframes
    for keyframe, shot in zip(keyframes, [*shots, shots[0]], strict=True):
        assert distance_to_nearest(keyframe.jpeg, shot) < 35


def test_a_picture_that_lies_below_video_black_is_seen(tmp_path):
    grey = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pan("astronaut", 10)]
    with av.open(path := tmp_path / "a.mkv", "w") as container:
        stream = container.add_stream("ffv1", 5, width=320, height=240, pix_fmt="yuv420p")
        for luma in grey:
            planes = np.vstack([luma // 15, np.full((120, 320), 128, np.uint8)])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
    seen = from_jpeg(analyse(path).keyframes[0].jpeg)[..., 1].ravel()
    assert seen.max() > 150 and max(np.corrcoef(seen, g.ravel())[0, 1] for g in grey) > 0.95


def test_black_stays_black_despite_noise_and_white_print_is_not_brightened(tmp_path):
    noise = np.random.default_rng(0).normal(6, 5, (20, 240, 320, 3)).clip(0).astype(np.uint8)
    assert analyse(write_video(tmp_path / "a.mp4", noise)).keyframes == []
    title = cv2.putText(np.full_like(noise[0], 8), "The end", (120, 125), 0, 0.6, (255,) * 3)
    [keyframe] = analyse(write_video(tmp_path / "b.mp4", [title] * 20)).keyframes
    assert np.median(from_jpeg(keyframe.jpeg)) < 12


def test_a_shot_of_a_third_of_a_second_has_a_keyframe(tmp_path):
    video = pan("coffee", 27) + pan("astronaut", 8) + pan("china", 30)
    found = analyse(write_video(tmp_path / "a.mp4", video))
    assert found.shots == [(0, 1.08), (1.08, 1.4), (1.4, 2.6)]
    assert [sum(a <= k.time < b for k in found.keyframes) for a, b in found.shots] == [1, 1, 1]


@pytest.mark.parametrize("piece_seconds", [2, 3, 5])
def test_cutting_a_video_into_pieces_changes_no_shot(tmp_path, monkeypatch, piece_seconds):
    path = write_shots(tmp_path / "a.mp4", "coffee", "chelsea", "astronaut", "china", "rocket")
    monkeypatch.setattr(batches, "MAX_PIECE_SECONDS", piece_seconds)
    assert find_shots([path])[0].shots == [(start, start + 2) for start in range(0, 10, 2)]


def test_a_slide_held_across_pieces_keeps_its_cuts(tmp_path, monkeypatch):
    slides = [photo(name) for name in ("coffee", "chelsea", "astronaut", "astronaut")]
    path = write_video(tmp_path / "a.mp4", slides, times=[0, 35, 70, 90], options={"bf": "0"})
    monkeypatch.setattr(batches, "MAX_PIECE_SECONDS", 20)
    assert [start for start, _ in find_shots([path])[0].shots] == [0, 35, 70]


def test_awkward_files_give_their_known_times(data):
    folder = data / "awkward"
    names = ("vfr-dropped-frames.mp4", "rotated-90.mp4", "made-interlaced.mpg")
    dropped, rotated, interlaced = find_shots([folder / name for name in names])
    for found in (dropped, rotated):
        starts = [round(start, 3) for start, _ in found.shots]
        assert {3.754, 8.759} <= set(starts)
    assert [start for start, _ in interlaced.shots][:3] == [0, 1.2, 3.04]
    [late] = find_shots([folder / "start-at-8-hours.ts"])
    assert late.shots[-1][1] == pytest.approx(10.854, abs=1e-3)
    [short] = find_shots([folder / "made-truncated-playable.webm"])
    assert short.problem == "truncated: holds 1.7 of 5.1 seconds"
