"""Every place where a file keeps its time code. The codes expected are worked out by hand."""

import csv
import struct
from fractions import Fraction
from xml.etree import ElementTree

import av
import pytest
from header_makers import write_avchd, write_tagged, write_wav, write_with_sei
from hypothesis import given, settings
from hypothesis import strategies as st
from numbered_footage import FILM, NTSC, write_numbered

from shotdex.errors import UserError
from shotdex.media.clock import Clock, read_clock
from shotdex.media.decode import frames
from shotdex.media.probe import probe
from shotdex.media.timecode import parse_time_code, time_code_of


def start_of(path):
    clock = read_clock(path)
    assert not clock.problem
    return clock.time_code(clock.first), clock.rate


def rows(table):
    return list(csv.DictReader(table.read_text().splitlines()))


@pytest.mark.parametrize(
    ("rate", "code", "ten_frames_on", "count"),
    [
        (2 * FILM, "10:20:30:40", "10:20:31:02", 37_230 * 48 + 50),
        (Fraction(100), "10:20:30:80", "10:20:30:90", 37_230 * 100 + 90),
        (Fraction(120), "10:20:30:100", "10:20:30:110", 37_230 * 120 + 110),
        (4 * NTSC, "00:00:59;115", "00:01:00;13", 59 * 120 + 125),
    ],
)
def test_high_rates_count_every_frame(export, tmp_path, rate, code, ten_frames_on, count):
    file = write_numbered(tmp_path / "a.mov", 30, rate, timecode=code)
    hit = (file, float(10 / rate), float(20 / rate))
    [row] = rows(export("a.csv", hit))
    assert (row["source_in"], row["frames"]) == (ten_frames_on, "10")
    assert f"C        {ten_frames_on} " in export("a.edl", hit).read_text()
    start = ElementTree.parse(export("a.fcpxml", hit)).find(".//asset-clip").get("start")
    assert Fraction(start[:-1]) * rate == count
    assert start_of(next(export("clips", hit).iterdir())) == (ten_frames_on, rate)
    assert read_clock(file).seconds_at(ten_frames_on) == pytest.approx(hit[1])


def with_track(path, rate, scale, length, base, count, drops=False, trimmed=0):
    """Rewrite a QuickTime time code track, as a camera might have written it."""
    data = bytearray(write_numbered(path, 50, rate, timecode="00:00:01:23").read_bytes())
    sample = data.index(struct.pack(">I", round(rate) + 23), data.index(b"mdat"))
    data[sample : sample + 4] = struct.pack(">I", count)
    entry = data.index(b"tmcd", data.rindex(b"stsd"))
    struct.pack_into(">IIIB", data, entry + 16, drops, scale, length, base)
    clock = int.from_bytes(data[(at := data.rindex(b"mdhd") + 16) : at + 4])
    struct.pack_into(">I", data, data.rindex(b"elst") + 16, round(trimmed * clock))
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("rate", "track", "expected"),
    [
        (50, (25, 1, 25, 36_000 * 25 + 12), "10:00:00:24"),
        (100, (2500, 100, 25, 36_000 * 25 + 12), "10:00:00:48"),
        (2 * NTSC, (30_000, 1001, 30, 1800, True), "00:01:00;04"),
        (2 * NTSC, (60_000, 1001, 30, 3600 * 30 + 7), "01:00:00:14"),
        (25, (50, 1, 50, 3600 * 50 + 40), "01:00:00:20"),
        (25, (25, 1, 25, 3600 * 25, False, 0.4), "01:00:00:10"),
    ],
)
def test_a_quicktime_track_counts_at_its_own_rate(tmp_path, rate, track, expected):
    assert start_of(with_track(tmp_path / "a.mov", rate, *track)) == (expected, rate)


def test_mxf_counts_at_its_own_rate(tmp_path):
    data = write_tagged(
        path := tmp_path / "a.mxf", {"timecode": "05:00:00:06"}, rate=50
    ).read_bytes()
    assert start_of(path) == ("05:00:00:06", 50)
    path.write_bytes(data.replace(b"\x15\2\0\2\0\x32", b"\x15\2\0\2\0\x19"))
    assert start_of(path) == ("10:00:00:12", 50)


def test_a_tag_counts_at_the_rate_of_the_pictures(export, tmp_path):
    film = write_tagged(tmp_path / "a.mkv", {"TIMECODE": "01:02:03:04"})
    slow = write_tagged(tmp_path / "b.mkv", {}, {"TIMECODE": "01:02:03:14"}, rate=15)
    assert [start_of(film), start_of(slow)] == [("01:02:03:04", 25), ("01:02:03:28", 30)]
    assert start_of(next(export("clips", (slow,)).iterdir())) == ("01:02:03:28", 30)


@pytest.mark.parametrize("skipped", [0, 5, 10])
def test_mpeg_2_labels_each_group_of_pictures(tmp_path, skipped):
    """A recording may begin anywhere, and later groups are open."""
    options = {"gop_timecode": "09:59:59:20", "bf": "2", "g": "12"}
    whole = write_tagged(tmp_path / "whole.ts", {}, None, 25, "mpeg2video", options, 40)
    with av.open(whole, format="mpegts") as source, av.open(path := tmp_path / "a.ts", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in [packet for packet in source.demux() if packet.size][skipped:]:
            packet.stream = stream
            copy.mux(packet)
    clock = read_clock(path)
    last = list(frames(path, probe(path)))[-1]
    assert clock.time_code(clock.count(last.time)) == "10:00:01:09"


def sei_time_code(code, codec):
    """H.264's picture timing (D.1.3) or HEVC's time code (D.2.27)."""
    counting = f"{4 * code.drop_frame:05b} 1 0 {code.drop_frame:b}"
    clock = f"{code.seconds:06b} {code.minutes:06b} {code.hours:05b}"
    if codec == "libx264":
        kind, bits = 1, f"0000 1 00 0 {counting} {code.frames:08b} {clock} {0:024b} 1 000000"
    else:
        kind, bits = 136, f"01 1 0 {counting} {code.frames:09b} {clock} 00000 1 0000"
    bits = bits.replace(" ", "")
    return kind, int(bits, 2).to_bytes(len(bits) // 8)


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize(
    ("rate", "count", "code"),
    [
        (25, 25, "10:20:30:21"),
        (50, 25, "10:20:30:21"),
        (2 * NTSC, 25, "10:20:59;55"),
        (120, 30, "10:20:30:101"),
    ],
)
def test_sei_labels_each_picture(tmp_path, codec, rate, count, code):
    first = parse_time_code(code)._replace(base=round(rate))

    def message(number):
        return sei_time_code(time_code_of(first.number + number, *first[4:]), codec)

    path = write_with_sei(tmp_path / "a.ts", rate, count, message, codec)
    assert start_of(path) == (code, rate)


def test_avchd_counts_pairs_of_frames(tmp_path):
    path = write_avchd(tmp_path / "a.mts", bytes.fromhex("1312302010"), 50)
    assert start_of(path) == ("10:20:30:24", 50)


def test_dv_keeps_its_time_code_in_the_pictures(tmp_path):
    with av.open(tape := tmp_path / "a.dv", "w") as container:
        container.metadata["timecode"] = "00:12:34;05"
        stream = container.add_stream("dvvideo", NTSC, width=720, height=480, pix_fmt="yuv411p")
        container.mux(stream.encode(av.VideoFrame(720, 480, "yuv411p")) + stream.encode())
    with av.open(tmp_path / "a.avi", "w") as copy:
        stream = copy.add_stream("dvvideo", NTSC, width=720, height=480, pix_fmt="yuv411p")
        packet = av.Packet(tape.read_bytes())
        packet.stream, packet.pts, packet.dts, packet.is_keyframe = stream, 0, 0, True
        copy.mux(packet)
    assert start_of(tape) == start_of(tmp_path / "a.avi") == ("00:12:34;05", NTSC)


def write_take(path, seconds_since_midnight, description=b"", **ixml):
    bext = struct.pack("<338sQ256x", description, round(seconds_since_midnight * 48_000))
    speed = "".join(f"<{name}>{value}</{name}>" for name, value in ixml.items())
    return write_wav(path, bext=bext, iXML=f"<BWFXML><SPEED>{speed}</SPEED></BWFXML>".encode())


@pytest.mark.parametrize(
    ("seconds", "told", "expected"),
    [
        (36_000.4, {}, ("10:00:00:10", 25)),
        (3603.6, {"TIMECODE_RATE": "24000/1001", "TIMECODE_FLAG": "NDF"}, ("01:00:00:00", FILM)),
        (3599.9964, {"TIMECODE_RATE": "30000/1001", "TIMECODE_FLAG": "DF"}, ("01:00:00;00", NTSC)),
        (3603.6, {"description": b"sSPEED=029.970-ND\r\n"}, ("01:00:00:00", NTSC)),
    ],
)
def test_a_recorder_counts_samples_since_midnight(tmp_path, seconds, told, expected):
    assert start_of(write_take(tmp_path / "a.wav", seconds, **told)) == expected


def test_sound_without_a_rate_is_counted_like_the_pictures_beside_it(export, tmp_path):
    film = write_numbered(tmp_path / "a.mov", 30, FILM, timecode="01:00:00:00")
    take = write_take(tmp_path / "a.wav", 3603.6)
    table = rows(export("a.csv", (film, 1.001, 1.2), (take, 1.001, 1.2)))
    assert [row["source_in"] for row in table] == ["01:00:01:00"] * 2
    assert start_of(next(export("clips", (take, 1.4, 2)).iterdir())) == ("01:00:05:00", 25)


@pytest.mark.parametrize(
    ("code", "start"),
    [("10:61:00:00", "00:00:00:00"), ("reel 4", "00:00:00:00"), ("10:00:00:40", "10:00:00:20")],
)
def test_a_time_code_that_cannot_be_read_is_reported(export, tmp_path, capsys, code, start):
    file = write_tagged(tmp_path / "a.mkv", {"timecode": code}, codec="mpeg2video")
    assert rows(export("a.csv", (file,)))[0]["source_in"] == start
    said = " ".join(capsys.readouterr().err.split())
    assert code in said and f"counted from {start}" in said
    with pytest.raises(UserError, match="cannot be placed"):
        read_clock(file).seconds_at("10:00:01:00")


def test_source_time_codes_cross_midnight_but_do_not_precede_the_file():
    clock = Clock(first=24 * 3600 * 25 - 25)
    assert clock.seconds_at("00:00:01:05") == pytest.approx(2.2)
    for code, cause in (("23:59:58:00", "before the start"), ("23:59:59:25", "no time code")):
        with pytest.raises(UserError, match=cause):
            clock.seconds_at(code)


@settings(derandomize=True)
@given(st.integers(0, 2_000_000), st.sampled_from([24, 30, 48, 60, 100, 120]), st.booleans())
def test_labels_read_back(count, base, drops):
    assert (
        parse_time_code(str(time_code_of(count, base, drops)))._replace(base=base).number == count
    )
