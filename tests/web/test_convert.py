import io
import math

import av
import numpy as np
import pytest
from media_makers import write_video

from shotdex.media.probe import probe
from shotdex.web.convert import preview, segment
from shotdex.web.playback import SEGMENT_SECONDS, direct_type

AWKWARD = """anamorphic-pal.mp4 audio-only.mp3 delayed-start.mp4 made-animated.gif
made-hdr-10bit-hevc.mp4 made-truncated-playable.webm no-initial-keyframe.ts quicktime-logo.3gp
made-interlaced.mpg start-at-8-hours.ts theora-named-ogg.ogg vp6.flv""".split()  # noqa: SIM905


def test_interlaced_pictures_are_converted_and_lose_their_combing(tmp_path):
    combed = np.zeros((25, 64, 320, 3), np.uint8)
    for number, picture in enumerate(combed):  # a bar that moves on between the fields
        picture[0::2, 12 * number : 12 * number + 6] = 255
        picture[1::2, 12 * number + 6 : 12 * number + 12] = 255
    path = write_video(tmp_path / "a.mp4", combed, options={"x264-params": "tff=1", "crf": "5"})
    info = probe(path)
    assert direct_type(path, info) is None
    with av.open(io.BytesIO(segment(path, info, 0))) as container:
        shown = np.array([frame.to_ndarray(format="gray") for frame in container.decode()], float)
    assert (shown.mean(axis=1).argmax(axis=1) // 12).tolist() == list(range(25))
    assert np.abs(np.diff(shown, axis=1)).mean() < 1  # from row to row; combed, it is over 9


@pytest.mark.parametrize("name", AWKWARD)
def test_the_last_segment_of_an_awkward_file_reaches_its_end(data, name):
    info = probe(path := data / "awkward" / name)
    last = math.ceil(info.duration / SEGMENT_SECONDS) - 1
    with av.open(io.BytesIO(segment(path, info, last))) as container:
        assert bool(container.streams.audio) == info.has_sound
        times = [frame.time for frame in container.decode(container.streams[0])]
    slack = 0.05 + 1 / (info.frame_rate or 25)
    assert times[0] == 0
    assert times[-1] + last * SEGMENT_SECONDS == pytest.approx(info.duration, abs=slack)
    assert info.kind == "audio" or preview(path, info, [0.0, info.duration]).startswith(b"\xff\xd8")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("videos/flower.mp4", "video/mp4"),
        ("videos/tos-excerpt-av1.webm", "video/webm"),
        ("awkward/audio-only.mp3", "audio/mpeg"),
        ("videos/skyline-v2s.mov", None),  # cut by an edit list
        ("awkward/foreman-hevc.mp4", None),
        ("awkward/start-at-8-hours.ts", None),
    ],
)
def test_only_what_browsers_show_rightly_is_sent_as_it_is(data, name, expected):
    assert direct_type(data / name, probe(data / name)) == expected
