import csv
import re
from fractions import Fraction
from xml.etree import ElementTree

import av
import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media_makers import photo_path
from numbered_footage import FILM, NTSC, at, tone, write_numbered

from shotdex.media.clock import Clock, clock_at, read_clock
from shotdex.media.decode import frames as decoded
from shotdex.media.probe import probe

# Frames 10 to 45 of each file, worked out by the rules of SMPTE 12M. Drop-frame skips ;00 and ;01.
CASES = {
    "film": (FILM, "01:00:00:00", "01:00:00:10", "01:00:01:21", 86_400),
    "drop": (NTSC, "00:00:59;00", "00:00:59;10", "00:01:00;17", 1770),
    "non-drop": (NTSC, "10:00:59:00", "10:00:59:10", "10:01:00:15", 1_081_770),
    "pal": (Fraction(25), "09:59:59:20", "10:00:00:05", "10:00:01:15", 899_995),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("camera cards")
    return {
        name: write_numbered(
            folder / f"{name} é&.mov", 60, rate, sound=tone(2), timecode=code, reel_name="A001C7"
        )
        for name, (rate, code, *_) in CASES.items()
    }


@pytest.fixture
def hit(files):
    return lambda name: (files[name], at(10, CASES[name][0]), at(45, CASES[name][0]))


def frames(clip):
    return clip.source_range.start_time.value, clip.source_range.duration.value


@pytest.mark.parametrize("name", CASES)
def test_every_timeline_starts_from_the_embedded_time_code(export, files, hit, name):
    rate, _, code_in, code_out, first = CASES[name]
    [row] = csv.DictReader(export("a.csv", hit(name)).read_text().splitlines())
    assert (row["source_in"], row["source_out"], row["reel"]) == (code_in, code_out, "A001C7")

    timeline = otio.adapters.read_from_file(str(export("a.otio", hit(name))))
    assert [frames(clip) for clip in timeline.find_clips()] == [(first + 10, 35)] * 2
    media = timeline.find_clips()[0].media_reference
    assert media.target_url == files[name].as_uri()
    assert media.available_range.start_time == otio.opentime.RationalTime(first, float(rate))

    text = export("a.edl", hit(name), hit(name)).read_text()
    assert f"A001C7   AA/V  C        {code_in} {code_out} " in text
    assert ("FCM: DROP FRAME" in text) == (name == "drop")
    video = otio.adapters.read_from_string(text, "cmx_3600", rate=float(rate)).video_tracks()[0]
    assert [(*frames(clip), clip.name) for clip in video] == [
        (first + 10, 35, f"{name} é&.mov")
    ] * 2

    root = ElementTree.parse(export("a.fcpxml", hit(name), hit(name))).getroot()

    def counts(tag, key):
        return [Fraction(element.get(key)[:-1]) * rate for element in root.iter(tag)]

    assert counts("asset", "start") == [first] and counts("format", "frameDuration") == [1, 1]
    assert counts("asset-clip", "start") == [first + 10] * 2
    assert (counts("asset-clip", "offset"), counts("sequence", "duration")) == ([0, 35], [70])
    assert root.find(".//asset-clip").get("tcFormat") == ("DF" if name == "drop" else "NDF")
    assert root.find(".//md").get("value") == "A001C7"


def test_opentimelineio_reads_the_fcpxml(export, files):
    path = export("a.fcpxml", (files["pal"], 0.2, 1.2), (files["pal"], 1.2, 2.2))
    clips = otio.adapters.read_from_file(str(path), "fcpx_xml").find_clips()
    assert [frames(clip) for clip in clips] == [(900_000, 25), (900_025, 25)]
    assert clips[0].media_reference.target_url == files["pal"].as_uri()


@given(st.integers(0, 500_000), st.sampled_from([(23.98, FILM), (29.97, NTSC), (25, 25)]))
def test_rounded_rates_and_times_do_not_drift(frame, rates):
    claimed, true = rates
    assert clock_at(claimed).count(at(frame, Fraction(true))) == frame


@given(
    st.integers(0, 2_000_000),
    st.sampled_from([(FILM, False), (25, False), (NTSC, False), (NTSC, True), (2 * NTSC, True)]),
)
def test_time_codes_are_those_of_opentime(count, counting):
    rate, drops = counting
    clock = Clock(Fraction(rate), drop_frame=drops)
    code = otio.opentime.to_timecode(otio.opentime.RationalTime(count, float(rate)), rate, drops)
    assert clock.time_code(count) == code
    assert clock.count_at(*map(int, re.split("[:;]", code))) == count


@pytest.mark.parametrize(
    ("rate", "counted"), [(15, 30), (12.5, 25), (12, 24), (240, 120), (9, FILM), (27.3, NTSC)]
)
def test_an_unusual_rate_is_counted_at_a_standard_one(rate, counted):
    assert clock_at(rate).rate == counted


def test_drop_frame_is_a_choice_only_without_an_embedded_time_code(export, hit, tmp_path):
    plain = write_numbered(tmp_path / "plain.mp4", 30, NTSC)
    table = export("a.csv", (plain, 0, 0.5), hit("non-drop"), flags=["--drop-frame"]).read_text()
    assert "00:00:00;15" in table and "10:00:59:10" in table


def test_mixed_rates_keep_their_seconds_in_an_edl(export, hit, capsys):
    text = export("a.edl", hit("film"), hit("drop"), (photo_path("coffee"), 0, 0)).read_text()
    assert (
        "00:00:59:08 00:01:00:12 00:00:01:11" in text
        and "one frame rate" in capsys.readouterr().err
    )
    assert len(otio.adapters.read_from_string(text, "cmx_3600", rate=24).video_tracks()[0]) == 3


def test_names_and_labels_stay_text(export, tmp_path):
    file = write_numbered(tmp_path / "a\n002  X V C <b>.mp4", 30, 25)
    hit = (file, 0, 1, '=HYPERLINK("x")\n[CHAPTER];#\x01')
    assert len(otio.adapters.read_from_file(str(export("a.edl", hit)), rate=25).find_clips()) == 1
    note = ElementTree.parse(export("a.fcpxml", hit)).find(".//note").text
    assert note == '=HYPERLINK("x") [CHAPTER];#'
    with export("a.csv", hit).open(newline="") as table:
        assert next(csv.DictReader(table))["label"].startswith("'=")
    with av.open(export("a.ffmetadata", hit)) as container:
        assert [chapter["metadata"]["title"] for chapter in container.chapters()] == [note]


def test_chapters_are_in_order_and_never_early(export, files):
    film = files["film"]
    text = export("a.txt", (film, float(25 / FILM), 2, "Second"), (film, 0, 1)).read_text()
    assert text.splitlines() == [
        "CHAPTER01=00:00:00.000",
        "CHAPTER01NAME=Chapter 1",
        "CHAPTER02=00:00:01.043",
        "CHAPTER02NAME=Second",
    ]


@pytest.mark.parametrize(
    "name",
    [
        "videos/skyline-v1.m4v",
        "videos/carphone-pristine.mp4",
        "videos/flower.webm",
        "awkward/start-at-8-hours.ts",
        "awkward/made-interlaced.mpg",
        "awkward/delayed-start.mp4",
    ],
)
def test_counts_are_the_frame_numbers_of_real_files(data, name):
    clock = read_clock(path := data / name)
    counts = [clock.count(frame.time) - clock.first for frame in decoded(path, probe(path))]
    assert counts == list(range(len(counts))) and counts
