"""Shards are filled here without reading any media; their vectors are their keys."""

import numpy as np
import pytest

from shotdex.library.library import Library
from shotdex.library.records import FileRecord, Piece
from shotdex.library.settings import LibrarySettings
from shotdex.library.walk import signature
from shotdex.media.info import MediaInfo
from shotdex.store.cache import forget_contents, vector_table
from shotdex.store.jobs import compute
from shotdex.text.embeddings import keyed, text_key, window_keys
from shotdex.text.erasing import TextErasure
from shotdex.text.passages import SPEECH, Passage, creating_passages, read_passages, store_unit
from shotdex.text.planning import drop_replaced, use_text
from shotdex.text.sidecars import scan_sidecars
from shotdex.text.stages import embed_passages, transcribe_speech


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOTDEX_CACHE", str(tmp_path / "cache"))
    Library(tmp_path / "library", create=True)
    return tmp_path / "library"


def add(folder, *videos):
    catalogue = Library(folder).catalogue
    with catalogue.transaction():
        for video in videos:
            (path := folder.parent / f"{video}.mp4").touch()
            catalogue.put_files([FileRecord(path, "present", signature(path.stat()), video=video)])
            catalogue.put_video(video, MediaInfo("video", 5, has_sound=True), None)
        catalogue.add_batch([Piece(video, seconds=5) for video in videos])


def build(folder):
    """The videos that had to be transcribed, and the text of the library."""
    library, heard = Library(folder), []
    table, index, _ = use_text(library, LibrarySettings(), ["speech"])
    for meanings in (a for a in index.upstream().values() if a.stage == embed_passages):
        if not library.path(shard := meanings.inputs["shard"]).exists():
            with creating_passages(library.path(shard)) as database:
                for key, video, _ in shard.settings["units"]:
                    said = [Passage(video, SPEECH, "", 0, 1, f"secret of {video}")]
                    store_unit(database, key, said if shard.stage == transcribe_speech else [])
                    heard += [video] if shard.stage == transcribe_speech else []
            keys = list(window_keys(library.path(shard)))
            np.savez(library.path(meanings), **keyed(keys, np.array(keys)[:, None]))
        with np.load(library.path(meanings)) as stored:
            assert sorted(stored["vectors"].ravel()) == sorted(window_keys(library.path(shard)))
    compute(library, table)
    drop_replaced(library)
    return heard, [passage.text for passage in read_passages(library.path(table))]


def test_many_additions_leave_few_shards_and_redo_nothing(folder):
    for number in range(20):
        add(folder, f"v{number:02}")
        heard, texts = build(folder)
        assert heard == [f"v{number:02}"]
    assert texts == [f"secret of v{number:02}" for number in range(20)]
    assert len(list(folder.glob("artifacts/speech/*"))) <= 9
    assert len(list(folder.glob("artifacts/meanings/*"))) <= 18


def test_erasing_leaves_nothing_of_a_video_and_all_of_one_that_is_away(folder):
    def traces(video):
        text = f"secret of {video}"
        sought = text.encode(), np.int64(text_key(text)).tobytes(), f"title of {video}".encode()
        files = [path for path in folder.parent.rglob("*") if path.is_file()]
        return {path.name for path in files if any(s in path.read_bytes() for s in sought)}

    add(folder, "gone", "away")
    (table := folder.parent / "catalogue.csv").write_text("file,title\ngone.mp4,title of gone\n")
    scan_sidecars(Library(folder))
    build(folder)
    table.unlink()
    with vector_table("model") as database, database:
        database.execute("INSERT INTO vectors VALUES (1, 'secret of gone')")
    assert {"catalogue.sqlite", "recipe.json", "output.sqlite", "output.npz"} <= traces("gone")

    catalogue = Library(folder).catalogue
    with catalogue.transaction():
        catalogue.drop_files(catalogue.paths("gone"))
        catalogue.put_files(r._replace(state="missing") for r in catalogue.files_of("away"))
    erasure = TextErasure(Library(folder), LibrarySettings())
    erasure.rewrite()
    assert build(folder) == ([], ["secret of away"])
    erasure.discard()
    forget_contents(folder)
    assert traces("gone") == set()
