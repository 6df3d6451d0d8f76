"""CEA-608, wherever it travels. FFmpeg's own decoders confirm that the files are well made."""

from fractions import Fraction

import av
import numpy as np
import pytest

from shotdex.media.captions import decode_captions, picture_bursts, read_scc
from shotdex.media.subtitles import embedded_subtitles, has_subtitles

RATE = Fraction(30000, 1001)
PAD = b"\x80\x80"


def pairs(*parts, channel=0):
    """Words, and the second bytes of commands, as pairs with their parity bits."""
    sent = b"".join(
        part.encode().ljust(len(part) + len(part) % 2, b"\0")
        if isinstance(part, str)
        else bytes([0x14 | channel, part]) * 2
        for part in parts
    )
    odd = bytes(byte | 0x80 * (byte.bit_count() % 2 == 0) for byte in sent)
    return [odd[n : n + 2] for n in range(0, len(odd), 2)]


def pop_on(words, channel=0):
    return pairs(0x20, 0x2E, 0x70, words, 0x2F, channel=channel)


# A pair for each frame. The caption shows from frame 14 to frame 45.
FIELD_1 = [*pop_on("THE BRIDGE IS UP"), *[PAD] * 29, *pairs(0x2C), *[PAD] * 13]
FIELD_2 = [b"\x01\x83", *pairs("NEWS"), b"\x8f\x1c", *pop_on("EL PUENTE SUBE")]  # after XDS
FIELD_2 += [PAD] * (len(FIELD_1) - len(FIELD_2))


def triplets(frame):
    return b"\xfc" + FIELD_1[frame] + b"\xfd" + FIELD_2[frame] + b"\xfa\0\0"


def with_captions(picture, codec, frame):
    payload = b"GA94\x03\x43\xff" + triplets(frame) + b"\xff"
    if codec == "mpeg2video":
        return picture.replace(b"\0\0\1\1", b"\0\0\1\xb2" + payload + b"\0\0\1\1", 1)
    return (
        b"\0\0\0\1\x06\x04"
        + bytes([len(payload) + 3])
        + b"\xb5\0\x31"
        + payload
        + b"\x80"
        + picture
    )


def write_broadcast(path, codec, prepare=lambda container: lambda: None, captioned=True):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=RATE, options={"bf": "2"})
        stream.width = stream.height = 32
        finish = prepare(container)
        grey = np.full((32, 32, 3), 99, np.uint8)
        frames = [av.VideoFrame.from_ndarray(grey) for _ in FIELD_1]
        for number, frame in enumerate(frames):
            frame.pts = number
        for packet in (packet for frame in (*frames, None) for packet in stream.encode(frame)):
            data = with_captions(bytes(packet), codec, packet.pts) if captioned else bytes(packet)
            new = av.Packet(data)
            new.stream, new.time_base, new.is_keyframe = (
                stream,
                packet.time_base,
                packet.is_keyframe,
            )
            new.pts, new.dts = packet.pts, packet.dts
            container.mux(new)
        finish()
    return path


def write_scc(path, code="00:00:00;00"):
    words = " ".join(pair.hex() for pair in FIELD_1)
    path.write_text(f"Scenarist_SCC V1.0\n\n{code}\t{words}\n\n")
    return path


def shown(cues):
    return [(cue.text, round(cue.start * RATE), round(cue.end * RATE)) for cue in cues]


@pytest.mark.parametrize(
    ("name", "codec"), [("a.ts", "mpeg2video"), ("a.ts", "libx264"), ("a.mpg", "mpeg2video")]
)
def test_captions_among_the_pictures(tmp_path, name, codec):
    path = write_broadcast(tmp_path / name, codec)
    with av.open(path) as container:
        decoded = [bytes(frame.side_data["A53_CC"]) for frame in container.decode(video=0)]
    assert decoded == [triplets(frame) for frame in range(len(FIELD_1))]
    tracks = embedded_subtitles(path)
    assert shown(tracks.pop("cc1")) == [("THE BRIDGE IS UP", 14, 45)]
    assert [cue.text for cue in tracks.pop("cc3")] == ["EL PUENTE SUBE"]
    assert not tracks and has_subtitles(path)


def test_a_bare_stream_is_decoded_for_the_order_of_its_pictures(tmp_path):
    tracks = embedded_subtitles(write_broadcast(tmp_path / "a.h264", "libx264"))
    assert [cue.text for cue in tracks["cc1"]] == ["THE BRIDGE IS UP"]


def test_a_file_without_captions_is_not_read(tmp_path, monkeypatch):
    path = write_broadcast(tmp_path / "a.ts", "libx264", captioned=False)
    monkeypatch.delattr("shotdex.media.subtitles.read_packets")
    assert embedded_subtitles(path) == {} and not has_subtitles(path)


def test_a_caption_track(tmp_path):
    with av.open(write_scc(tmp_path / "a.scc")) as source:

        def add_track(container):
            track = container.add_stream_from_template(source.streams[0], opaque=True)

            def finish():
                for frame in range(len(FIELD_1)):
                    packet = av.Packet(triplets(frame)[:3])
                    packet.stream, packet.time_base = track, 1 / RATE
                    packet.pts, packet.dts, packet.duration = frame, frame, 1
                    container.mux(packet)

            return finish

        path = write_broadcast(tmp_path / "a.mov", "mpeg2video", add_track, captioned=False)
    assert shown(embedded_subtitles(path)["cc1"]) == [("THE BRIDGE IS UP", 14, 45)]


@pytest.mark.parametrize(("code", "first"), [("00:10:00;00", 17982), ("00:10:00:00", 18000)])
def test_an_scc_file(tmp_path, code, first):
    cues = read_scc(write_scc(tmp_path / "a.scc", code))
    assert shown(cues) == [("THE BRIDGE IS UP", first + 14, first + 45)]


def test_a_dvd_has_them_by_groups_of_pictures():
    fields = b"".join(b"\xff" + pair + b"\xfe" + PAD for pair in FIELD_1[:20])
    bursts = picture_bursts(
        0, b"\0\0\1\xb2CC\x01\xf8" + bytes([0x80 | 20 << 1]) + fields + b"\0\0\1"
    )
    assert shown(decode_captions(bursts)["cc1"])[0][:2] == ("THE BRIDGE IS UP", 14)


def test_rolling_lines_stand_once_and_channels_stay_apart():
    lines, sent = ["ONE SHIP", "TWO SHIPS", "THREE SHIPS", "FOUR SHIPS", "NO MORE"], []
    for line in lines:
        sent += [*pairs(0x26, 0x2D, 0x70, line), *pop_on("OTRO", channel=8)]
    tracks = decode_captions((n / 30, b"\xfc" + pair) for n, pair in enumerate(sent))
    assert [cue.text for cue in tracks["cc1"]] == lines
    assert {cue.text for cue in tracks["cc2"]} == {"OTRO"}
