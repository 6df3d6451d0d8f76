import pytest

from shotdex.errors import UserError
from shotdex.inputs.transcripts import SUBTITLE_FORMATS, Cue, read_subtitles, read_transcripts

SRT = "1\n00:00:01,000 --> 00:00:02,500\n<i>fish</i> &amp;\nchips\n"
ROLLING = """WEBVTT

NOTE not spoken

opening
00:01.000 --> 00:02.000 align:start
good<00:01.500><c> evening</c>

second
00:02.000 --> 00:03.000
good evening
and welcome
"""


def test_brackets_that_are_no_markup_stay(saved):
    text = "1\n00:00:01,000 --> 00:00:02,000\na <b\n\n2\n00:00:03,000 --> 00:00:04,000\n{ c\n"
    assert read_subtitles(saved(text, "a.srt")) == [Cue("a <b", 1, 2), Cue("{ c", 3, 4)]


def test_a_table(saved):
    path = saved("file,start,end,text\na,3,4,later\na,1,2,first, this\nb,,,all of it\n")
    assert read_transcripts(path) == {
        "a": [Cue("first, this", 1, 2), Cue("later", 3, 4)],
        "b": [Cue("all of it")],
    }


def test_a_folder(saved, tmp_path):
    saved(SRT, "news/a.en.SRT")
    saved(ROLLING, "b.vtt")
    assert read_transcripts(tmp_path) == {
        "b": [Cue("good evening", 1, 2), Cue("and welcome", 2, 3)],
        "news/a": [Cue("fish & chips", 1, 2.5)],
    }


@pytest.mark.parametrize("name", ["a.srt", "a.vtt", "a.ass"])
def test_prose_is_not_subtitles(saved, name):
    with pytest.raises(UserError, match="no timed lines"):
        read_transcripts(saved("just words\n", name))


def test_subtitles_from_the_wild(data):
    files = [path for path in (data / "subtitles").iterdir() if path.suffix in SUBTITLE_FORMATS]
    cues = {path.name: read_subtitles(path) for path in files}
    assert len(cues) == 24
    assert [name for name in cues if not cues[name]] == ["pysubs2_aegisub.ass"]  # it has no words
    assert cues["pysrt_bom-utf-16-be.srt"] == cues["pysrt_bom-utf-8.srt"]
    assert cues["pysrt_windows-1252.srt"] == cues["pysrt_utf-8.srt"]
