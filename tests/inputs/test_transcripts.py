import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


@pytest.mark.parametrize("kind", ["srt", "vtt"])
@pytest.mark.parametrize(
    "words",
    [
        r"C:\new\Notes",
        "{1, 2}",
        "<a@b.c> or <b@c.d>",
        r"type \p1",
        "1984",
        "NOTE this",
        "R&D&notes",
        "1 <b or c> 2",
        "10:30 - 11:00",
        "10:30 --> 11:00 is lunch",
        r"\home\Nina",
        r"photos\New folder",
        "{c: 1, d: 2}",
        "Dialogue: 1, two",
    ],
)
def test_text_that_looks_like_markup_stays(saved, kind, words):
    text = f"1\n00:01,000 --> 00:02,000\nsee\n{words}\n\n2\n00:03,000 --> 00:04,000\n{words}\n"
    assert read_subtitles(saved(text, f"a.{kind}")) == [Cue(f"see {words}", 1, 2), Cue(words, 3, 4)]


def test_markup_goes(saved):
    words = r'{\an8}<font color="red"><x>a</x></font><br><v Ann Lee><c.loud>b</c>\N{\p1}m 0 0{\p0}c'
    assert read_subtitles(saved(f"00:01,000 --> 00:02,000\n{words}", "a.srt"))[0].text == "a b c"


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    texts=st.lists(st.sampled_from(["one", "7", "two\n1984", "3 - 4"]), min_size=1, max_size=4),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    arrow=st.sampled_from([" --> ", "-->", "  -> ", " \u2014> "]),
    time=st.sampled_from(["00:00:0{},500", "00:0{}.500", "0:00:0{}.5", "00:00:0{}:500"]),
    gap=st.sampled_from(["\n", "\n\n"]),
    header=st.sampled_from(["", "WEBVTT\n\n"]),
    numbered=st.booleans(),
)
def test_layouts_agree(tmp_path_factory, texts, ending, arrow, time, gap, header, numbered):
    blocks = (
        f"{n + 1}\n" * numbered
        + f"{time.format(2 * n)}{arrow}{time.format(2 * n + 1)}{gap}{text}\n"
        for n, text in enumerate(texts)
    )
    path = tmp_path_factory.getbasetemp() / "a.srt"
    path.write_bytes((header + "\n".join(blocks)).replace("\n", ending).encode())
    assert read_subtitles(path) == [
        Cue(text.replace("\n", " "), 2 * n + 0.5, 2 * n + 1.5) for n, text in enumerate(texts)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "1\n\u202b00:00:01,000 --> 00:00:02,000\nhi\n\n2\n00:03,000 --&gt; 00:04,000\nSTYLE it",
        "00:00:01,000 --> 00:00:02,000 hi\n00\uff1a03\uff0c000 --> 00:04,000 X1:4 Y1:5\nSTYLE it",
        "WEBVTT\n\n00:01.000 --> 00:02.000\n\nhi\n00:03.000 --> 00:04.000 line:9%\n\nSTYLE it",
        "00:01,000 --> 00:02,000\n{\\p1}hi\n\n00:03,000 --> 00:04,000\nSTYLE\\hit",
    ],
)
def test_no_cue_is_lost_to_its_layout(saved, text):
    assert read_subtitles(saved(text, "a.srt")) == [Cue("hi", 1, 2), Cue("STYLE it", 3, 4)]


def test_a_timing_that_cannot_be_read_is_named(saved):
    path, warnings = saved(f"{SRT}\n00:00:O3,000 --> 00:00:04,000\npeas\n", "a.srt"), []
    assert read_subtitles(path, warnings.append) == [Cue("fish & chips peas", 1, 2.5)]
    read_subtitles(saved(f"00.00.00,500 --> 00.00.01,000\npeas\n\n{SRT}", "b.srt"), warnings.append)
    assert "line 6" in warnings[0] and "line 1" in warnings[1]
    with pytest.raises(UserError, match="no timed lines"):
        read_subtitles(saved("WEBVTT\n\n1s to 2s\nwords\n", "a.vtt"))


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
