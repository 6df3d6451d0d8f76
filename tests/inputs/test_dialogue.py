import pytest

from shotdex.inputs.dialogue import is_dialogue, without_repeated_readings
from shotdex.inputs.transcripts import SUBTITLE_FORMATS, Cue, read_subtitles

TELEMETRY = [
    "F/2.8, SS 320, ISO 100, EV 0, GPS (10.100{n}, 20.2001, 18), H 30.{n}m",
    "FrameCnt: {n}, DiffTime: 33ms 2023-05-01 10:00:0{n},120 [iso : 100] [shutter : 1/640.0]",
    "HOME(8.54,47.36) 2017.08.05 14:11:5{n} GPS(8.54,47.36,16) BAROMETER:1.9 ISO:100 Fnum:F2.2",
    "Mon Jan 4 12:00:0{n} 2021",
    "2021年3月4日 12時00分0{n}秒",
    "$GPRMC,12351{n},A,4807.038,N,01131.000,E,022.4,084.4,230394,003.1,W*6A",
    "12:00:0{n} 4{n} km/h, Main Street in Springfield",
    "Speed 4{n} mph",
    "01:00:00:0{n}",
    "sprites.jpg#xywh={n}60,0,160,90",
]


def cues(texts):
    return [Cue(text, n, n + 1) for n, text in enumerate(texts)]


@pytest.mark.parametrize("form", TELEMETRY)
def test_telemetry_is_no_dialogue_and_is_kept_once(form):
    track = cues(form.format(n=n) for n in range(9))
    assert not is_dialogue(track, 9)
    assert without_repeated_readings(track) == track[:1]


@pytest.mark.parametrize(
    "texts",
    [
        [],
        ["[music]"],
        ["MUSIC"],
        ["SOFT PIANO MUSIC PLAYS", "LAUGHTER AND APPLAUSE", "{wind in the trees}"],
        ["Recording started"],
        ["Speed: 42 km/h", "Speed: 43 km/h"],
        ["♪ upbeat music ♪", "(crowd cheering loudly)", "*door slams*", "..."],
        ["Subtitles by the night shift", "Visit www.example.org for more"],
        ["Front door camera"] * 5,
        ["Chapter 1", "Chapter 2", "Chapter 3"],
    ],
)
def test_other_texts_that_nobody_says(texts):
    assert not is_dialogue(cues(texts), 6)
    assert without_repeated_readings(cues(texts)) == cues(texts)


@pytest.mark.parametrize(
    "texts",
    [
        ["[door slams] WHO IS THERE?"],
        ["In 1969, 3 men flew 240,000 miles to the Moon."],
        ["2-1!", "2-1!", "2-1!", "What a goal.", "He never saw it.", "Nor did I.", "Well played."],
        ["我不知道他在哪里"],
        ["วันนี้อากาศดีมาก"],
    ],
)
def test_a_few_words_do_for_a_clip_and_not_for_a_film(texts):
    assert is_dialogue(cues(texts), 6) and not is_dialogue(cues(texts), 3600)
    assert without_repeated_readings(cues(texts)) == cues(texts)


def test_subtitles_from_the_wild_are_kept_whole(data):
    for path in (
        path for path in (data / "subtitles").iterdir() if path.suffix in SUBTITLE_FORMATS
    ):
        track = read_subtitles(path)
        assert without_repeated_readings(track) == track
        assert len(track) < 20 or is_dialogue(track, track[-1].end)
