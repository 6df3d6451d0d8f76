import io
import math

import av
import pytest

from shotdex.media.probe import probe
from shotdex.web.convert import preview, segment
from shotdex.web.playback import SEGMENT_SECONDS, direct_type

AWKWARD = """anamorphic-pal.mp4 audio-only.mp3 delayed-start.mp4 made-animated.gif
made-hdr-10bit-hevc.mp4 made-truncated-playable.webm no-initial-keyframe.ts quicktime-logo.3gp
start-at-8-hours.ts theora-named-ogg.ogg vp6.flv""".split()  # noqa: SIM905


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
