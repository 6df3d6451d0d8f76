import json
import re
import shutil

import openpyxl
import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media_makers import photo_path, write_shots

from shotdex.errors import UserError
from shotdex.inputs.archive_catalogue import read_archive_catalogue
from shotdex.inputs.transcripts import Cue, read_subtitles, write_subtitles
from shotdex.library.library import Library
from shotdex.library.settings import LibrarySettings
from shotdex.media.metadata import read_info_json, read_meta_xml
from shotdex.media.subtitles import embedded_subtitles, has_subtitles
from shotdex.text.passages import Passage
from shotdex.text.sidecars import known_sidecars, scan_sidecars
from shotdex.text.windows import stretches, windows
from shotdex.upkeep import add_and_scan

SRT = "1\n00:00:01,000 --> 00:00:02,000\n{}\n"


def test_times_typed_without_all_their_digits(data):
    for name in ("astisub_missing-sequence-in.srt", "astisub_example-in.vtt"):
        first, second, *rest = read_subtitles(data / "subtitles" / name)
        assert (first, second.start, len(rest)) == (Cue("(deep rumbling)", 99, 101.04), 124.08, 4)


def test_rolling_captions_keep_each_word_once_also_as_srt(data, tmp_path):
    rolling = data / "subtitles" / "youtube_rolling.en.vtt"
    # YouTube times the words of a line only when it is new; a line of one word has no such marks.
    new = [re.sub("<.*?>", "", line) for line in rolling.read_text().splitlines() if "<c>" in line]
    assert [cue.text for cue in read_subtitles(rolling) if " " in cue.text] == new

    (path := tmp_path / "a.srt").write_text(
        "00:00:01,000 --> 00:00:02,000\none\n\n00:00:02,000 --> 00:00:03,000\none\ntwo\n"
    )
    assert [cue.text for cue in read_subtitles(path)] == ["one", "two"]
    path.write_text(path.read_text().replace("\ntwo", ""))
    assert [cue.text for cue in read_subtitles(path)] == ["one", "one"]


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_exports_read_back(kind, tmp_path):
    cues = [Cue("fish & chips, 1 < 2", 0.5, 2), Cue("日本語", 3661.001, 3662)]
    (path := tmp_path / f"a.{kind}").write_text(write_subtitles(cues, kind))
    assert read_subtitles(path) == cues
    assert [event.start for event in pysubs2.load(path)] == [500, 3661001]


def test_subtitles_inside_a_file(data):
    path = data / "awkward" / "made-embedded-subtitles.mkv"
    [cues] = embedded_subtitles(path).values()
    beside = read_subtitles(data / "awkward" / "still-picture-speech.srt")[: len(cues)]
    assert has_subtitles(path) and len(cues) > 5
    assert [cue.text for cue in cues] == [cue.text for cue in beside]
    assert [cue.start for cue in cues] == pytest.approx([cue.start for cue in beside], abs=0.1)


def test_metadata_from_the_wild(data):
    youtube = read_info_json(data / "subtitles" / "KdsN9YhkDrY.info.json")
    assert youtube.titles == ["Epic Ramadan - Video Background HD1080p"]
    assert "Footage" in youtube.descriptions[1] and "http" not in youtube.descriptions[0]
    assert read_info_json(data / "subtitles" / "twitch_42850523.info.json").descriptions == []
    archive = read_meta_xml(data / "subtitles" / "nasa_meta.xml")
    assert archive.titles == ["NASA Images"] and "<" not in archive.descriptions[0]


def test_chapter_times_may_be_text_or_lack_an_end(tmp_path):
    times = [("0:01.5", "2"), (3, None), ("1:00", 70), ("soon", 80)]
    chapters = [{"title": "a", "start_time": start, "end_time": end} for start, end in times]
    (path := tmp_path / "a.info.json").write_text(json.dumps({"chapters": chapters}))
    found = read_info_json(path, (warnings := []).append).chapters
    assert [(cue.start, cue.end) for cue in found] == [(1.5, 2), (3, 60), (60, 70)]
    assert "'soon'" in warnings[0]


@pytest.mark.parametrize("text", ["{", "[1]"])
def test_broken_json_is_named(text, tmp_path):
    (path := tmp_path / "a.info.json").write_text(text)
    with pytest.raises(UserError, match=r"a\.info\.json"):
        read_info_json(path)


def test_a_catalogue_s_unrecognised_times_are_named(tmp_path):
    (path := tmp_path / "a.csv").write_text("file,title,Anfang,Ende\na,Pier,0:01,0:02\n")
    [entry] = read_archive_catalogue(path, (warnings := []).append)
    assert entry.title == "Pier" and "'Anfang', 'Ende'" in warnings[0]


def test_a_catalogue_as_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Our reels"],
        [],
        ["File name", "Title", "Summary"],
        [17, "Harbour", "Ships,\nfog"],
    ):
        book.active.append(row)
    for name, rows in {
        "notes": [["Ask"], ["Ann"]],
        "more": [["file", "title"], [18, "Pier"]],
    }.items():
        list(map(book.create_sheet(name).append, rows))
    book.save(tmp_path / "reels.xlsx")
    entries = [entry[:3] for entry in read_archive_catalogue(tmp_path / "reels.xlsx")]
    assert entries == [("17", "Harbour", "Ships, fog"), ("18", "Pier", "")]


def test_each_sidecar_finds_its_video_and_stays_while_that_is_away(tmp_path):
    folder = tmp_path / "item"
    write_shots(folder / "a.mp4", "coffee", seconds=2)
    write_shots(folder / "a.b.mp4", "rocket", seconds=2)
    shutil.copy(photo_path("moon"), folder / "a.png")
    for name in ("A.en.SRT", "a.b.srt", "a.mp4.de.forced.srt", "other.srt", "item_meta.xml"):
        (folder / name).write_text(SRT.format(f"this is {name}"))
    (folder / "a.info.json").write_text(json.dumps({"title": "A"}))
    (folder / "Catalogue.csv").write_text("file;title\na.png;Moon\nlost.mp4;Lost\n")
    library, warnings = Library(tmp_path / "library", create=True), []

    def found():
        add_and_scan(library, [folder])
        warnings[:] = scan_sidecars(library, LibrarySettings().text.catalogue)
        return {
            library.catalogue.paths(video)[0].name: (
                {(f.kind, f.track, f.stands_for_speech) for f in files},
                [list(row[:2]) for row in rows],
            )
            for video, (files, rows) in known_sidecars(library).items()
        }

    item, info = ("_meta.xml", "", False), (".info.json", "", False)
    expected = {
        "a.mp4": ({(".srt", "en", True), (".srt", "de.forced", False), item, info}, []),
        "a.b.mp4": ({(".srt", "", True), item}, []),
        "a.png": (set(), [["Moon", ""]]),
    }
    assert found() == expected
    assert "'lost.mp4'" in warnings[0]
    folder.rename(tmp_path / "unplugged")
    assert found() == expected


@given(st.text(min_size=1))
def test_windows_cover_any_text(text):
    spans = windows(text * 9)
    assert (spans[0][0], spans[-1][1]) == (0, len(text) * 9)
    assert all(a < c <= b for (a, b), (c, _) in zip(spans, spans[1:], strict=False))  # noqa: RUF007


def test_cues_run_on_until_a_pause_and_a_long_one_is_timed_within():
    said = [(0, 2, "one"), (2, 4, "two"), (100, 200, "word " * 100)]
    first, second = stretches(Passage("v", "speech", "", *cue) for cue in said)
    assert (first.text, first.times(4, 7)) == ("one two", pytest.approx((2, 4)))
    start, end = second.times(250, 254)
    assert 135 < start < 150 < end < 165
