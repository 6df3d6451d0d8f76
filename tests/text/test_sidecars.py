"""What a library keeps of subtitles and catalogues, and what an upgrade reads again."""

import sqlite3
from contextlib import closing
from fractions import Fraction

import av
import numpy as np
import pytest
from media_makers import pan, write_video
from shelves import Shelves, write_clip, write_subtitles

from shotdex.library.library import Library
from shotdex.media.metadata import container_metadata
from shotdex.media.subtitles import embedded_subtitles, has_subtitles
from shotdex.store.checksums import seal
from shotdex.text.sidecars import known_sidecars

READINGS = [f"F/2.8, SS 320, ISO 100, GPS (10.1{n}, 20.2{n}, 18)" for n in range(4)]
RUSSIAN = "Что ты здесь делаешь так поздно?"


def srt(texts, hour=0):
    stamps = (f"{hour:02}:00:00,{n}00 --> {hour:02}:00:00,{n}90" for n in range(len(texts)))
    return "".join(f"{stamp}\n{text}\n\n" for stamp, text in zip(stamps, texts, strict=True))


def write_with_track(path, texts, encoding="utf-8"):
    """A second of silence, with a track of timed text."""
    path.parent.mkdir(exist_ok=True)
    with av.open(path, "w") as container:
        sound = container.add_stream("pcm_s16le", 8000, layout="mono")
        track = container.add_mux_stream("mov_text")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
        frame.sample_rate, frame.pts = 8000, 0
        container.mux(sound.encode(frame))
        for number, text in enumerate(texts):
            packet = av.Packet(len(raw := text.encode(encoding)).to_bytes(2) + raw)
            packet.stream, packet.time_base = track, Fraction(1, 10)
            packet.pts, packet.dts, packet.duration = number, number, 1
            container.mux(packet)
    return path


@pytest.fixture
def shelves(tmp_path):
    return Shelves(tmp_path)


def by_name(library, videos):
    return {library.catalogue.paths(video)[0].stem for video in videos}


def standing(shelves):
    known = known_sidecars(library := Library(shelves.library))
    return by_name(library, (v for v in known if any(f.stands_for_speech for f in known[v].files)))


def change(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement, values)


@pytest.mark.parametrize(
    ("texts", "stands"),
    [(["Who is there?"], True), (READINGS, False), ([], False), (["[music]"], False)],
)
def test_only_a_track_of_dialogue_stands_in_for_speech(tmp_path, texts, stands):
    assert has_subtitles(write_with_track(tmp_path / "a.mov", texts)) == stands


def test_a_track_keeps_its_backslashes_and_may_be_in_a_code_page(tmp_path):
    path = write_with_track(tmp_path / "a.mov", [f"<i>{RUSSIAN}</i>", r"C:\new {1, 2}"], "cp1251")
    assert [cue.text for cue in embedded_subtitles(path)["und"]] == [RUSSIAN, r"C:\new {1, 2}"]


def test_a_track_that_outlasts_the_sound_is_cut_short(tmp_path):
    path, warnings = write_with_track(tmp_path / "a.mov", [*"abcdefghijkl"]), []
    assert embedded_subtitles(path, warn=warnings.append)["und"][-1].text == "j"
    assert "2 of 12 cues" in warnings[0]


def test_tags_may_be_in_a_code_page(tmp_path):
    path, raw = write_clip(tmp_path / "a.mp4", "x" * len(RUSSIAN)), RUSSIAN.encode("cp1251")
    path.write_bytes(path.read_bytes().replace(b"x" * len(raw), raw))
    assert container_metadata(path).titles == [RUSSIAN]


def test_sidecars_that_are_no_dialogue_or_run_past_the_end(shelves, tmp_path):
    texts = {
        "said": "00:00,500 --> 00:09,000\nWho is there?\n\n00:09,000 --> 00:10,000\nToo late.\n",
        "drone": srt(READINGS),
        "late": srt(["Who else is there?"], hour=3),
        "broken": "1 --> 2\nWho is there?\n",
    }
    for name, text in texts.items():
        write_clip(tmp_path / "in" / f"{name}.mp4", name).with_suffix(".srt").write_text(text)
    told = shelves.index("in").err
    assert standing(shelves) == {"said"}
    rows = [row for row in shelves.rows("transcript") if row["source"] == "subtitles"]
    assert {(row["text"], row["end"]) for row in rows} == {
        (READINGS[0], 0.09),
        ("Who is there?", 1),
    }
    assert all(f"{name}.srt" in told for name in ("said", "late", "broken"))


@pytest.mark.parametrize(
    ("name", "code", "text", "start"),
    [
        ("a.srt", "10:00:00:00", "10:00:00,200 --> 10:00:00,900\nWho is there?\n", 0.2),
        ("a.scc", "00:59:59:20", "01:00:00:00\t9420 9470 c849 ae80 942f\n", 0.334),
        ("a.scc", None, "01:00:00;00\t9420 9470 c849 ae80 942f\n", 0.133),
    ],
)
def test_subtitles_may_count_from_the_time_code(shelves, tmp_path, name, code, text, start):
    def stamp(stream):
        stream.metadata.update({"timecode": code} if code else {})

    write_video(tmp_path / "in" / "a.mov", pan("coffee", 25, (64, 48)), prepare=stamp)
    (tmp_path / "in" / name).write_text(text)
    shelves.index("in")
    assert [row["start"] for row in shelves.rows("transcript")] == [start]
    assert standing(shelves) == {"a"}


def test_a_catalogue_row_with_times_is_timed_text(shelves, tmp_path):
    write_clip(tmp_path / "in" / "a.mp4", "a")
    rows = ["title,file,start,end", "Total,a,,", "# 1 hit,a,0.2,0.6", "None,a,1965,1970", "Lost,,,"]
    (tmp_path / "in" / "catalogue.csv").write_text("\n".join(rows))
    told = shelves.index("in").err
    found = {(row["text"], row["start"], row["end"]) for row in shelves.rows("transcript")}
    assert found == {("# 1 hit", 0.2, 0.6), *((t, None, None) for t in ("a", "Total", "None"))}
    assert "line 4" in told and "line 5" in told


def test_a_catalogue_row_may_give_time_codes_and_keeps_them_unplugged(shelves, tmp_path):
    def stamp(stream):
        stream.metadata["timecode"] = "10:00:00:00"

    write_video(tmp_path / "in" / "a.mov", pan("coffee", 25, (64, 48)), prepare=stamp)
    rows = ["file,title,Start TC,Duration", "a,Cup,10:00:00:05,00:00:00:10", "a,Slate,9:59:00:00,1"]
    (table := tmp_path / "log.csv").write_text("\n".join(rows))
    assert "line 3" in shelves.index("in", "--catalogue", table).err
    shelves.move("in", "away")
    shelves.index()
    found = {(row["text"], row["start"], row["end"]) for row in shelves.rows("transcript")}
    assert {(text, start, end and round(end, 3)) for text, start, end in found} == {
        ("Cup", 0.2, 0.6),
        ("Slate", None, None),
    }


def test_an_upgrade_redoes_what_was_misread_and_nothing_else(shelves, tmp_path):
    for name, text in {"garbled": RUSSIAN, "fine": "Who is there?", "music": "[music]"}.items():
        write_subtitles(write_clip(tmp_path / "in" / f"{name}.mp4", name).with_suffix(".srt"), text)
    write_with_track(tmp_path / "in" / "drone.mov", READINGS)
    write_with_track(tmp_path / "in" / "film.mov", ["Where were you?"])
    shelves.index("in")
    for stage in ("written", "passages"):
        for path in shelves.library.glob(f"artifacts/{stage}/*/[!.]*.sqlite"):
            change(path, "UPDATE passages SET text = '×òî òû' WHERE text = ?", RUSSIAN)  # noqa: RUF001
            seal(path)
    catalogue = shelves.library / "catalogue.sqlite"
    change(catalogue, "UPDATE videos SET revision = 0")
    as_before = (
        "json_set(json_remove(sidecars, '$[0][0][7]', '$[0][0][6]'), '$[0][0][4]', json('true'))"
    )
    change(catalogue, f"UPDATE files SET sidecars = {as_before}")
    assert standing(shelves) == {"garbled", "fine", "music"}

    shelves.index()
    library = Library(shelves.library)
    assert by_name(library, library.catalogue.redone("written")) == {"garbled"}
    assert by_name(library, library.catalogue.redone("speech")) == {"drone"}
    assert RUSSIAN in shelves.words() and standing(shelves) == {"garbled", "fine"}
