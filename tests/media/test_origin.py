import io
import random
import struct

import av
import pillow_heif
import pytest
from av.stream import Disposition
from header_makers import box, with_user_data, write_avchd, write_tagged, write_wav
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from shotdex.media.dates import iso_date
from shotdex.media.probe import probe

UTC_TIME = {"creation_time": "2019-07-05T04:30:00Z"}
APPLE = {
    "com.apple.quicktime.make": "Apple",
    "com.apple.quicktime.model": "iPhone 13 Pro",
    "com.apple.quicktime.creationdate": "2019-07-04T21:30:00-0700",
}
ANDROID = {"com.android.version": "13"}
PIXEL = ANDROID | {"com.android.manufacturer": "Google", "com.android.model": "Pixel 7"}
SAMSUNG = ANDROID | {"com.samsung.android.utc_offset": "-0700"}
IN_UTC, LOCAL = "2019-07-05T04:30:00+00:00", "2019-07-04T21:30:00-07:00"


def origin(path):
    info = probe(path)
    return info.recorded, info.camera


@pytest.mark.parametrize(
    ("name", "tags", "of_stream", "expected"),
    [
        ("a.mov", APPLE | UTC_TIME, {}, (LOCAL, "Apple iPhone 13 Pro")),
        ("a.mkv", APPLE, {}, (LOCAL, "Apple iPhone 13 Pro")),
        ("a.mp4", PIXEL | UTC_TIME, {}, (IN_UTC, "Google Pixel 7")),
        ("a.mp4", SAMSUNG | UTC_TIME, {}, (LOCAL, "Android")),
        ("a.mov", {"make": "Canon", "model": "Canon EOS R5"}, {}, ("", "Canon EOS R5")),
        ("a.mp4", UTC_TIME, {"handler_name": "GoPro AVC"}, (IN_UTC, "GoPro")),
        ("a.mp4", {"model": "FC220"}, {"handler_name": "DJI.AVC"}, ("", "DJI FC220")),
        ("a.mp4", {}, {"handler_name": "Apple Video Media Handler"}, ("", "")),
        ("a.mp4", {}, {"handler_name": "Sony Vegas Video"}, ("", "")),
        ("a.mxf", {"company_name": "Sony", "product_name": "PXW-FS7"}, {}, ("", "Sony PXW-FS7")),
        ("a.mp4", {}, {"handler_name": "Canonical Video"}, ("", "")),
        ("a.mxf", UTC_TIME, {}, (IN_UTC, "")),
        ("a.mkv", {"DATE_RECORDED": "1935"} | UTC_TIME, {}, ("1935", "")),
        ("a.mkv", {"date": "2019"} | UTC_TIME, {}, (IN_UTC, "")),
        ("a.mkv", {"creation_time": "1970-01-01T00:00:01Z"}, {}, ("", "")),
        ("a.avi", {"date": "2004-12-26"}, {}, ("2004-12-26", "")),
        ("a.mp4", {}, {}, ("", "")),
    ],
)
def test_tags_of_phones_and_cameras(tmp_path, name, tags, of_stream, expected):
    assert origin(write_tagged(tmp_path / name, tags, of_stream)) == expected


def nikon_exif():
    exif = Image.Exif()
    exif.update({0x010F: "NIKON CORPORATION", 0x0110: "NIKON D850", 0x0112: 6})
    exif[0x0132] = "2023:01:01 10:00:00"  # when it was edited
    exif.get_ifd(0x8769).update({0x9003: "2019:07:04 21:30:00", 0x9011: "-07:00"})
    return exif.tobytes()


SONY = b'<CreationDate value="%s"/><Device manufacturer="Sony" modelName="ILCE-7M3"/>'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (box(b"CNMN", b"Canon EOS 90D\0"), (IN_UTC, "Canon EOS 90D")),
        (box(b"GPMF", b"MINFc\x01\x00\x0cHERO8 Black\0"), (IN_UTC, "GoPro HERO8 Black")),
        (box(b"PANA", b"\xff\xd8\xff\xe1\0\0" + nikon_exif()), (LOCAL, "NIKON D850")),
    ],
)
def test_makers_own_boxes(tmp_path, content, expected):
    assert origin(with_user_data(write_tagged(tmp_path / "a.mp4", UTC_TIME), content)) == expected


def test_cover_art_tells_nothing_of_the_film(tmp_path):
    with av.open(path := tmp_path / "a.mp4", "w") as container:
        Image.new("RGB", (8, 8)).save(jpeg := io.BytesIO(), "JPEG", exif=nikon_exif())
        film = container.add_stream("libx264", 25, width=16, height=16)
        cover = container.add_stream("mjpeg", 25, width=8, height=8, pix_fmt="yuvj420p")
        cover.disposition, packet = Disposition.attached_pic, av.Packet(jpeg.getvalue())
        packet.stream, packet.pts = cover, 0
        container.mux([*film.encode(av.VideoFrame(16, 16)), *film.encode(), packet])
    assert b"NIKON" in path.read_bytes() and origin(path) == ("", "")


def test_sonys_xml(tmp_path):
    with (path := write_tagged(tmp_path / "a.mp4", UTC_TIME)).open("ab") as file:
        file.write(box(b"meta", bytes(4) + box(b"xml ", SONY % LOCAL.encode())))
    assert origin(path) == (LOCAL, "Sony ILCE-7M3")


@pytest.mark.parametrize("suffix", ["jpg", "heic", "png", "webp", "tif", "avif"])
def test_photos_have_their_exif_and_upright_size(tmp_path, suffix):
    pillow_heif.register_heif_opener()
    Image.new("RGB", (64, 48)).save(path := tmp_path / f"a.{suffix}", exif=nikon_exif())
    info = probe(path)
    assert (info.recorded, info.camera, info.width, info.height) == (LOCAL, "NIKON D850", 48, 64)


def test_damaged_exif_costs_only_the_facts(tmp_path):
    chance = random.Random(0)
    for _ in range(150):
        exif = bytearray(nikon_exif())
        for _ in range(3):
            exif[chance.randrange(6, len(exif))] = chance.choice([0, 1, 5, 255])
        Image.new("RGB", (8, 8)).save(tmp_path / "a.png", exif=bytes(exif))
        assert probe(tmp_path / "a.png").width == 8


def test_dv_keeps_its_date_in_the_pictures_in_any_container(tmp_path):
    with av.open(tape := tmp_path / "a.dv", "w") as container:
        container.metadata["creation_time"] = "1998-12-24T18:05:09Z"
        stream = container.add_stream("dvvideo", 25, width=720, height=576, pix_fmt="yuv420p")
        container.mux(stream.encode(av.VideoFrame(720, 576)) + stream.encode())
    with av.open(tape) as source, av.open(tmp_path / "a.avi", "w") as copy:
        packet = next(source.demux(video=0))
        packet.stream = copy.add_stream_from_template(source.streams.video[0])
        copy.mux(packet)
    assert origin(tape) == origin(tmp_path / "a.avi") == ("1998-12-24T18:05:09", "")


def test_avchd_keeps_date_and_maker_in_the_pictures(tmp_path):
    packs = bytes.fromhex("1802201203 1931235958 e010113001")
    assert origin(write_avchd(tmp_path / "a.mts", packs)) == ("2012-03-31T23:59:58", "Canon")


def test_broadcast_wav(tmp_path):
    bext = struct.pack("<256s32s32s10s8sQ256x", b"", b"ZOOM F6", b"", b"2021-03-04", b"05-06-07", 0)
    assert origin(write_wav(tmp_path / "a.wav", bext=bext)) == ("2021-03-04T05:06:07", "ZOOM F6")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("20190704", "2019-07-04"),
        ("2019/07/04 21:30", "2019-07-04T21:30:00"),
        ("2019-07", "2019-07"),
        ("1970", "1970"),
        ("Fri Sep 02 16:45:11 2005\n", "2005-09-02T16:45:11"),
        ("2000-01-01T00:10:31", "2000-01-01T00:10:31"),
        *(
            (text, "")
            for text in ("1904-01-01T00:00:00Z", "1969-12-31T16:00:00-0800", "2001-01-01")
        ),
        *((text, "") for text in ("0000:00:00 00:00:00", "2106-02-07", "1562300000", "04/07/2019")),
    ],
)
def test_dates(text, expected):
    assert iso_date(text) == expected


@settings(derandomize=True)
@given(st.text("0129-:T Z+", max_size=26))
def test_any_text_gives_a_date_that_reads_back_or_none(text):
    assert iso_date(date := iso_date(f"201{text}")) == date
