import pytest

from shotdex.errors import UserError
from shotdex.inputs.shot_ids import read_shot_ids
from shotdex.inputs.shot_reference import VideoShots, read_shot_reference

MPEG7 = """<Mpeg7 xmlns="urn:mpeg:mpeg7:schema:2001"><Description><Video>
<MediaLocator><MediaUri>http://example.org/clip.mp4</MediaUri></MediaLocator>
<TemporalDecomposition><VideoSegment id="shot42_1"><MediaTime>
<MediaTimePoint>T00:01:00:5F25</MediaTimePoint><MediaDuration>PT2S10N25F</MediaDuration></MediaTime>
<TemporalDecomposition><VideoSegment id="shot42_1_RKF"/></TemporalDecomposition>
</VideoSegment></TemporalDecomposition></Video>/Description></Mpeg7>"""
FRAMES = {"42": VideoShots("frames", (("shot42_1", 0, 33), ("shot42_2", 34, 68)))}


def test_a_folder_prefers_mpeg7(saved, tmp_path):
    saved(MPEG7, "42.mp7.xml")
    saved("0 33\n", "42.msb")
    saved("<VideoFileList/>", "collection.xml")
    shots = VideoShots("seconds", (("shot42_1", 60.2, 62.6),), alias="42")
    assert read_shot_reference(tmp_path) == {"clip.mp4": shots}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("42.msb", "Master shots\nof video 42\n0 33\n34  68\n"),
        ("42.msb.csv", "0,33\n34,68\n"),
        ("42.tsv", "startframe\tendframe\n0\t33\n34\t68\n"),
        ("all.csv", "video;shot;first;last\n42;2;34;68\n42;1;0;33\n"),
    ],
)
def test_frames(saved, name, text):
    assert read_shot_reference(saved(text, name)) == FRAMES


def test_seconds_keep_their_ids(saved):
    path = saved("file,shot,start,end\na b.mp4,mine,0,1.5\na b.mp4,,1.5,3\n")
    shots = (("mine", 0, 1.5), ("shota_b_2", 1.5, 3))
    assert read_shot_reference(path) == {"a b.mp4": VideoShots("seconds", shots)}


@pytest.mark.parametrize(
    "text", ["shot42_1\nshot42_2\n", "shot,x\nshot42_1,\nshot42_2,\n", "0,33\n34,68\n"]
)
def test_shot_ids(saved, text):
    assert read_shot_ids(saved(text, "42.csv")) == {"shot42_1", "shot42_2"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1.5\n1.5,3\n", "line 1: expected a first and a last frame"),
        ("n/a,33\n34,68\n", "line 1: expected a first and a last frame"),
        ("0,33\n68,34\n", "line 2: .* cannot run from 68 to 34"),
        ("file,shot,start,end\na,x,0,1\nb,x,0,1\n", "line 3: shot id x is used twice"),
        (MPEG7.replace("PT2S", "2S"), "line 3: the shot's MediaDuration"),
    ],
)
def test_mistakes_are_named(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_shot_reference(saved(text))


def test_nist_references(data):
    videos = read_shot_reference(data / "trecvid" / "shotref")
    assert videos["39238"].shots[1] == ("shot39238_2", 34, 68)
    assert ("shot35353_4", 232, 1680) in videos["35353"].shots
    assert sum(len(video.shots) for video in videos.values()) == 873 + 57
