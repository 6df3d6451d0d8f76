"""A library of each released format opens whole. tools/make_format_library.py made them."""

import json
import shutil
from pathlib import Path

import pytest

from shotdex.library.catalogue import FORMAT_VERSION
from shotdex.library.library import Library
from shotdex.library.marks import Marks

KEPT = Path(__file__).parent / "formats"


def gist(rows):
    """What a better ranking or detector would not change."""
    return sorted(
        (row.get("query", ""), row["video"], round(row["start"]), row.get("text", ""))
        for row in rows
    )


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_library_opens_whole(shotdex, tmp_path, version):
    shutil.unpack_archive(KEPT / f"{version}.zip", tmp_path)
    library, videos = tmp_path / "library", tmp_path / "videos"
    answers = json.loads((tmp_path / "answers.json").read_text())
    made_in = str(Library(library).catalogue.roots()[0])

    def ask(*words):
        return shotdex(*words, "--library", library, "--format", "json").rows

    # Its videos are not where they were, so these come from what is stored.
    for question, rows in answers:
        assert rows and gist(ask(*question)) == gist(rows), question
    marks = Marks(Library(library))
    assert [(mark.name, mark.verdict) for mark in marks.judgments()] == [("circles", "positive")]
    assert len(marks.not_copies()) == 1

    def stored():
        return {path: path.stat().st_ino for path in library.glob("artifacts/decoded/*/[!.]*")}

    before = stored()
    [summary] = ask("index", videos, "--verify")
    assert (summary["indexed"], summary["new"], summary["missing"]) == (3, 0, 0)
    assert stored() == before
    for question, rows in answers:
        moved = json.loads(json.dumps(rows).replace(made_in, str(videos)))
        assert gist(ask(*question)) == gist(moved), question
