"""Filters on a real library, through the commands and the notebook."""

import os
import shutil
import wave
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from media_makers import photo, photo_path, write_video
from shelves import Shelves

from shotdex.library.library import Library
from shotdex.notebook import LibraryView
from shotdex.search.file_names import FileNames
from shotdex.search.shot_filters import masks_meeting
from shotdex.search.syntax import parse_query
from shotdex.shots.stages import join_shot_table
from shotdex.shots.table import read_keyframes, read_shots, write_subset

ORIGINS = {"take.mp4": ("2019-07-04T21:30:00", "Canon EOS R5"), "Face.MOV": ("2022", "DJI")}
PAN = slice(100, 120)


@pytest.fixture(scope="module")
def shelves(tmp_path_factory):
    shelves = Shelves(tmp_path_factory.mktemp("filters"))
    drive, view = shelves.top / "drive", photo("china", (480, 240))
    offsets = [0] * PAN.start + list(range(0, 160, 8)) + [160] * 100
    write_video(drive / "day1" / "take.mp4", [view[:, x : x + 320] for x in offsets], 5)
    write_video(drive / "Face.MOV", [photo("astronaut", (1440, 1440))[160:520, 400:880]] * 50, 25)
    shutil.copy(photo_path("coffee"), drive)
    os.utime(drive / "coffee.png", (1e9, 1e9))
    with wave.open(str(drive / "radio.wav"), "wb") as sound:
        sound.setparams((1, 2, 1000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 1000 * 90))
    cues = (f"00:00:{at:02},000 --> 00:00:{at + 1:02},000\nred door\n\n" for at in (3, 22, 40))
    (drive / "day1" / "take.srt").write_text("".join(cues))
    shelves.run("index", drive, "--only", "pictures,speech")
    catalogue = Library(shelves.library).catalogue
    with catalogue.transaction():
        for path, video in catalogue.videos_by_path().items():
            recorded, camera = ORIGINS.get(path.name, ("", ""))
            info = replace(catalogue.info(video), recorded=recorded, camera=camera)
            catalogue.put_video(video, info, None)
    drive.rename(shelves.top / "unplugged")
    return shelves


def stems(rows):
    return " ".join(sorted({Path(row["video"]).stem.lower() for row in rows}))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("duration:>40", "radio take"),
        ("height:<=360", "face take"),
        ("-height:>=360", "radio take"),
        ("width:480 fps:25", "face"),
        ("date:2019..2021", "take"),
        ("date:>=2022-06", "face"),
        ("date:unknown", "coffee radio"),
        ("modified:2001", "coffee"),
        ("camera:canon|dji -folder:day1", "face"),
        ("file:*.mov", "face"),
        ("file:nothing", ""),
    ],
)
def test_files_are_filtered_alike_everywhere(shelves, typed, expected):
    assert stems(shelves.rows("status", f"--where={typed}")) == expected
    pictured = " ".join(expected.replace("radio", "").split())
    assert stems(shelves.rows("shots", f"--where={typed}")) == pictured
    assert stems(shelves.rows("search", f"something {typed}")) == pictured


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("length:>0.5m", "take"),
        ("length:2", "face"),
        ("movement:pan,tilt", "take"),
        ("movement:static -movement:pan", "coffee face"),
        ("movement:zoom", ""),
        ("framing:wide", "take"),
        ("framing:Close-Up fps:>1", "face"),
    ],
)
def test_shots_are_filtered_alike_everywhere(shelves, typed, expected):
    assert stems(shelves.rows("shots", "--where", typed)) == expected
    hits = LibraryView(shelves.library).search(f"something {typed}")
    assert stems(hits.to_dict("records")) == expected


def test_tags_are_listed_for_the_shots_that_meet_filters(shelves):
    assert (
        stems(shelves.rows("tags", "--concept=cup", "--top=9", "--where=length:>1")) == "face take"
    )


def test_the_facts_are_shown(shelves):
    [file] = shelves.rows("status", "--where", "file:take")
    assert [file[key] for key in ("width", "height", "fps", "camera")] == [
        320,
        240,
        5,
        "Canon EOS R5",
    ]
    assert "2019-07-04" in shelves.run("status", "--facts").out
    [shot] = shelves.rows("shots", "--where", "file:take")
    assert (shot["movement"], shot["framing"]) == ("still+pan", "wide")
    assert "still+pan" in set(LibraryView(shelves.library).shots["movement"])


def test_in_a_long_take_the_keyframes_of_the_pan_are_chosen(shelves):
    _, table = (library := Library(shelves.library)).find(join_shot_table)
    masks = masks_meeting(library, table, parse_query("movement:pan")[1].on_shots)
    keyframes = [k for k in read_keyframes(table) if masks.shots[k.shot]]
    chosen = [k.time for k in keyframes if masks.keyframes[k.number]]
    assert 0 < len(chosen) < len(keyframes)
    assert min(keyframes, key=lambda k: abs(k.time - 22)).time in chosen


def test_labels_follow_their_video_into_another_state_of_the_library(shelves, tmp_path):
    _, table = (library := Library(shelves.library)).find(join_shot_table)
    on_shots, shots = parse_query("movement:pan")[1].on_shots, read_shots(table)
    [panning] = np.flatnonzero(masks_meeting(library, table, on_shots).shots).tolist()
    for gone in shots:
        write_subset(table, {s.video for s in shots} - {gone.video}, fewer := tmp_path / gone.id)
        found = np.flatnonzero(masks_meeting(library, fewer, on_shots).shots).tolist()
        assert [s.id for s in read_shots(fewer, found)] == [shots[panning].id] * (
            gone.number != panning
        )


def test_files_that_cannot_be_judged_are_counted(shelves, tmp_path):
    assert "Left out: 2 files with no date" in shelves.run("shots", "--where", "date:2019").err
    assert shelves.run("shots", "--where", "date:2019 fps:>1").err == ""
    assert shelves.run("shots", "--where=-camera:dji").err == ""
    shutil.copytree(shelves.library, (older := Shelves(tmp_path)).library)
    with (catalogue := Library(older.library).catalogue).transaction():
        catalogue.database.execute("UPDATE videos SET revision = 0")
    with pytest.warns(UserWarning, match="camera of 2 files is not known yet"):
        LibraryView(older.library).search("something camera:dji")


@pytest.mark.parametrize(
    "words", [("shots", "a cat"), ("shots", "tag:cat"), ("status", "length:>1")]
)
def test_listings_refuse_what_needs_a_search(shelves, words):
    refused = shelves.run(words[0], "--where", words[1], check=False)
    assert refused.code and "only these filters work here" in refused.err


@pytest.mark.parametrize("words", ['"red door"', "red door", "take"])
def test_text_and_names_are_found_where_the_filter_holds(shelves, words, monkeypatch):
    def found(movement, top):
        rows = shelves.rows("search", f"{words} movement:{movement}", "--top", top)
        return [abs(row["keyframe"] - 22) < 4 for row in rows if row["text"]]

    assert found("pan", 9) == [True]
    assert set(found("still", 9)) == {False}
    if words.startswith('"'):
        monkeypatch.setattr("shotdex.search.searcher._SPARE_MOMENTS", 0)
        assert found("pan", 1) == [True]


def test_a_listing_reads_the_names_once_for_an_exclusion(shelves, monkeypatch):
    calls, named = [], FileNames.videos_named
    monkeypatch.setattr(FileNames, "videos_named", lambda *a: calls.append(a) or named(*a))
    assert stems(shelves.rows("search", "duration:>=0 -coffee")) == "face radio take"
    assert len(calls) == 1


def test_a_photo_that_the_page_marks_wrong_is_dropped(shelves):
    [shot] = shelves.rows("shots", "--where", "file:coffee")
    mark = f"{shot['shot']}@{shot['start']:g}-{shot['end']:g}"
    assert stems(shelves.rows("search", "a cup", "--wrong", mark)) == "face take"


def test_either_of_two_tags_may_be_asked_for(shelves):
    cups, people = (stems(shelves.rows("search", f"tag:{name}")) for name in ("cup", "person"))
    assert (cups, people) == ("coffee", "face")
    assert stems(shelves.rows("search", "tag:cup|person")) == "coffee face"
    assert stems(shelves.rows("search", "length:>=0 -tag:cup|person")) == "take"


def test_filters_that_nothing_meets_give_no_rows(shelves):
    assert shelves.rows("tags", "--concept=cup", "--where=file:nothing") == []
    assert shelves.run("search", "a cup file:nothing").out == "Nothing was found.\n"


def test_a_topic_that_asks_for_a_sound_is_named(shelves, tmp_path):
    (topics := tmp_path / "topics.txt").write_text("a1 a cup\nb2 the sound of rain\n")
    [line] = shelves.run("search", "--topics", topics).err.splitlines()
    assert "Topic b2: Sounds cannot" in line
