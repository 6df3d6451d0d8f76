import heapq
import io
from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition
from media_makers import pan, photo, write_video
from numbered_footage import tone, write_numbered

from shotdex.fixes.pictures import was_misread
from shotdex.media.decode import frames, frames_to_show
from shotdex.media.probe import probe
from shotdex.web.convert import segment

SIZE, LARGER, SMALLER = (96, 64), (192, 128), (48, 32)


def write_streams(path, *streams):
    """Each is (pictures, rate, pixel format), and the first is marked default."""
    with av.open(path, "w") as container:
        packets = []
        for number, (pictures, rate, pixels) in enumerate(streams):
            codec = "mjpeg" if pixels == "yuvj420p" else "libx264"
            stream = container.add_stream(codec, rate, pix_fmt=pixels)
            stream.height, stream.width = pictures[0].shape[:2]
            stream.disposition = Disposition(0) if number else Disposition.default
            packets.append(_encoded(stream, pictures))
        container.mux(list(heapq.merge(*packets, key=lambda p: p.dts * p.time_base)))
    return path


def _encoded(stream, pictures):
    for picture in pictures:
        yield from stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24"))
    yield from stream.encode()


def others():
    depth = [picture[..., :1].repeat(3, axis=2) for picture in pan("brick", 100, (128, 96))]
    return {
        "cover": ([photo("rocket", LARGER)], 25, "yuvj420p"),
        "looped cover": ([photo("rocket", LARGER)] * 100, 25, "yuv420p"),
        "thumbnails": (pan("rocket", 4, LARGER), 1, "yuv420p"),
        "logo": (pan("rocket", 20, LARGER), 25, "yuv420p"),
        "proxy": (pan("coffee", 100, SMALLER), 25, "yuv420p"),
        "depth": (depth, 25, "yuv420p"),
    }


@pytest.mark.parametrize(
    ("kind", "suffix"),
    [
        *((kind, suffix) for kind in others() for suffix in ("mp4", "mkv")),
        *(("cover", suffix) for suffix in ("avi", "nut")),
        ("proxy", "ts"),
    ],
)
def test_the_main_stream_is_the_film(tmp_path, kind, suffix):
    film = (pan("coffee", 100, SIZE), 25, "yuv420p")
    info = probe(path := write_streams(tmp_path / f"a.{suffix}", others()[kind], film))
    assert (info.width, info.height) == SIZE
    assert [frame.shown_size for frame in frames(path, info)] == [SIZE] * 100
    assert was_misread(path) or suffix in ("avi", "ts")  # these mark no stream as default


def test_a_still_film_is_not_given_up_for_its_cover(tmp_path):
    film = ([photo("coffee", SIZE)] * 100, 25, "yuv420p")
    assert probe(write_streams(tmp_path / "a.mkv", others()["cover"], film)).width == SIZE[0]


def write_shaped(path, codec, shape, size=SIZE):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = shape

    options = {"bf": "2", "g": "10"}
    return write_video(path, pan("coffee", 50, size), 25, codec, options=options, prepare=prepare)


def write_changing(path, codec):
    """Two seconds each of 4:3, of 16:9, and of 16:9 at another size."""
    parts = [(Fraction(8, 9), SIZE), (Fraction(32, 27), SIZE), (Fraction(1), (128, 72))]
    path.write_bytes(b"".join(write_shaped(path, codec, *part).read_bytes() for part in parts))
    return path


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("codec", ["mpeg2video", "libx264"])
def test_pixel_shape_and_size_change_at_the_very_frame(tmp_path, codec, threads):
    info = probe(path := write_changing(tmp_path / "a.ts", codec))
    expected = [(85, 64)] * 50 + [(114, 64)] * 50 + [(128, 72)] * 50
    assert (info.width, info.height) == expected[0] and was_misread(path)
    for found in map(list, (frames(path, info, threads=threads), frames_to_show(path, info, 3.0))):
        shown = [frame.rgb(200).shape[1::-1] for frame in found]
        assert shown == [expected[round(frame.time * 25)] for frame in found] and len(shown) > 70


def test_the_containers_pixel_shape_prevails(tmp_path):
    path = write_shaped(tmp_path / "a.mp4", "libx264", Fraction(4, 3))
    data = path.read_bytes()
    path.write_bytes(data.replace(b"pasp\0\0\0\4\0\0\0\3", b"pasp\0\0\0\2\0\0\0\1"))
    assert {frame.shown_size for frame in frames(path, probe(path))} == {(192, 64)}


def test_only_what_is_now_shown_otherwise_is_indexed_again(tmp_path):
    def tagged(name, size, **tags):
        def prepare(stream):
            for tag, value in tags.items():
                setattr(stream.codec_context, tag, value)

        return write_video(tmp_path / name, pan("coffee", 1, size), prepare=prepare)

    film = (pan("coffee", 30, SIZE), 25, "yuv420p")
    ordinary = [
        tagged("sd.mp4", SIZE),
        tagged("hd.mp4", (1280, 64), colorspace=1),
        tagged("hdr.mp4", SIZE, colorspace=9, color_primaries=9, color_trc=16),
        write_shaped(tmp_path / "wide.ts", "mpeg2video", Fraction(32, 27)),
        write_streams(tmp_path / "covered.mkv", film, others()["cover"]),
    ]
    affected = [
        tagged("untagged.mp4", (1280, 64)),
        tagged("gamut.mp4", SIZE, colorspace=9, color_primaries=9),
    ]
    assert [path for path in ordinary + affected if was_misread(path)] == affected


def test_the_size_is_that_of_the_upright_picture(tmp_path):
    def turn(stream):
        stream.set_display_rotation(90)

    info = probe(write_video(tmp_path / "a.mp4", pan("coffee", 2, SIZE), prepare=turn))
    assert (info.height, info.width) == SIZE


@pytest.mark.parametrize("name", ["a.ts", "a.mov", "a.mkv"])
def test_the_player_keeps_sound_that_outlasts_the_pictures(tmp_path, name):
    info = probe(path := write_numbered(tmp_path / name, 25, 25, sound=tone(7)))
    assert info.duration == pytest.approx(7, abs=0.1)
    with av.open(io.BytesIO(segment(path, info, 1))) as container:
        encoder = container.streams.video[0].codec_context
        tags = encoder.colorspace, encoder.color_primaries, encoder.color_trc, encoder.color_range
        samples = np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])
    assert samples[:, 2 * 32_000 : 2 * 32_000 + 9000].std() > 0.2 and tags == (1, 1, 1, 1)


@pytest.mark.parametrize(("cue", "kept"), [(1, 1), (600, 1), (1, 0.6)])
def test_a_late_subtitle_does_not_lengthen_a_file_nor_hide_that_it_is_cut(tmp_path, cue, kept):
    with av.open(path := tmp_path / "a.mkv", "w") as container:
        sound = container.add_stream("pcm_s16le", 8000, layout="mono")
        track = container.add_mux_stream("subrip")
        for second in range(10):
            frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
            frame.sample_rate, frame.pts = 8000, 8000 * second
            container.mux(sound.encode(frame))
        packet = av.Packet(b"words")
        packet.stream, packet.time_base = track, Fraction(1)
        packet.pts, packet.dts, packet.duration = cue, cue, 1
        container.mux(packet)
    path.write_bytes(path.read_bytes()[: round(kept * path.stat().st_size)])
    assert probe(path).duration == pytest.approx(10)
