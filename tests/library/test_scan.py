import os
import shutil
import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media_makers import photo_path

from shotdex.errors import UserError
from shotdex.library import scan as scanning
from shotdex.library.batches import MAX_PIECE_SECONDS, cut_into_pieces, group_into_batches, work
from shotdex.library.library import Library
from shotdex.media.info import MediaInfo
from shotdex.upkeep import add_and_scan, lock


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "footage").mkdir()
    for name in ("coffee", "chelsea"):
        shutil.copy(photo_path(name), folder)
    return folder


@pytest.fixture
def rescan(tmp_path, folder):
    def run():
        library = Library(tmp_path / "library", create=True)
        add_and_scan(library, [folder])
        library.states = {record.path.name: record.state for record in library.catalogue.files()}
        return library

    return run


def test_unchanged_files_and_moved_folders_are_not_read_again(folder, rescan, monkeypatch):
    (folder / "day 1").mkdir()
    (folder / "coffee.png").rename(folder / "day 1" / "coffee.png")
    before = rescan().state
    monkeypatch.setattr(scanning, "_read", None)
    (folder / "day 1").rename(folder / "day 2")
    after = rescan()
    assert after.state == before
    assert folder / "day 2" / "coffee.png" in [record.path for record in after.catalogue.files()]


def test_renaming_touching_and_copying_add_no_work(folder, rescan):
    before = rescan().state
    (folder / "coffee.png").rename(folder / "cup.PNG")
    os.utime(folder / "chelsea.png", (1, 1))
    shutil.copy(folder / "chelsea.png", folder / "cat.png")
    after = rescan()
    assert after.state == before
    assert after.states == dict.fromkeys(["cup.PNG", "chelsea.png", "cat.png"], "present")


def test_a_change_that_keeps_size_and_time_is_noticed_and_undoing_it_is_free(folder, rescan):
    path, before = folder / "coffee.png", rescan().state
    original, status = path.read_bytes(), path.stat()
    path.write_bytes(original[:-20] + bytes([original[-20] ^ 1]) + original[-19:])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert rescan().state != before
    path.write_bytes(original)
    assert rescan().state == before


def test_an_unplugged_drive_drops_nothing(tmp_path, folder, rescan):
    before = rescan().state
    folder.rename(tmp_path / "away")
    gone = rescan()
    assert (gone.state, set(gone.states.values())) == (before, {"missing"})
    (tmp_path / "away").rename(folder)
    back = rescan()
    assert (back.state, set(back.states.values())) == (before, {"present"})


def test_what_is_not_media_is_ignored_and_loops_end(folder, rescan):
    (folder / "notes.txt").write_text("words " * 500)
    (folder / "app.ts").write_text("export const x = 1;\n")
    (folder / "._coffee.png").write_bytes(b"\0\5\26\7")
    (folder / "empty.mp4").touch()
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.mp4")
    assert rescan().states == {
        "app.ts": "ignored",
        "notes.txt": "ignored",
        "empty.mp4": "skipped",
        "chelsea.png": "present",
        "coffee.png": "present",
    }


def test_a_second_writer_and_a_newer_format_are_refused(rescan):
    library = rescan()
    with lock(library), pytest.raises(UserError, match="another run"):
        lock(Library(library.folder))
    sqlite3.connect(library.folder / "catalogue.sqlite").execute("PRAGMA user_version = 99")
    with pytest.raises(UserError, match="newer shotdex"):
        Library(library.folder)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.floats(0, 40_000), min_size=1, max_size=30))
def test_batches_cover_every_second_once_and_stay_bounded(durations):
    infos = {str(n): MediaInfo("video", d, 640, 360, 25) for n, d in enumerate(durations)}
    pieces = [piece for video, info in infos.items() for piece in cut_into_pieces(video, info)]
    grouped = group_into_batches(pieces, [work(p, infos[p.video]) for p in pieces])
    assert [piece for batch in grouped for piece in batch] == pieces
    assert sum(piece.seconds for piece in pieces) == pytest.approx(sum(durations))
    assert all(0 <= piece.seconds <= MAX_PIECE_SECONDS + 1 for piece in pieces)
    assert all(sum(piece.seconds for piece in batch) <= 7200 for batch in grouped)
