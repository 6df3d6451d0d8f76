"""Exports of the rows of `shotdex copies`, checked by the numbers drawn into the frames."""

import csv
import json
import re

import av
import pytest
from numbered_footage import number_of, write_numbered


@pytest.fixture
def rows(tmp_path):
    """Frames 10 to 29 of the query run through frames 50 to 89 of the source."""
    query = write_numbered(tmp_path / "query.mov", 50, 25, timecode="01:00:00:00")
    video = write_numbered(tmp_path / "source.mov", 100, 25, timecode="10:00:00:00")
    times = {"query_start": 0.4, "query_end": 1.2, "start": 2.0, "end": 3.6}
    found = {"score": 0.9, "evidence": "picture", "edits": ["=mirrored", "sped up 2x"]}
    return [{"query": str(query), "video": str(video)} | times | found]


@pytest.fixture
def exported(shotdex, rows, tmp_path):
    def run(name, *flags, piped=None, check=True):
        words = ("-o", tmp_path / name, "--library", tmp_path, *flags)
        return tmp_path / name, shotdex(
            "export", *words, piped=piped or json.dumps(rows), check=check
        )

    return run


def test_a_table_has_both_sides_in_one_row_and_can_be_read_back(exported, rows):
    text = exported("a.csv")[0].read_text()
    [row] = csv.DictReader(text.splitlines())
    assert (row["query"], row["video"]) == (rows[0]["query"], rows[0]["video"])
    assert (row["query_in"], row["query_out"]) == ("01:00:00:10", "01:00:01:05")
    assert (row["source_in"], row["source_out"]) == ("10:00:02:00", "10:00:03:15")
    assert (row["score"], row["edits"]) == ("0.9", "'=mirrored, sped up 2x")
    assert exported("b.csv", piped=text)[0].read_text() == text


@pytest.mark.parametrize(
    ("side", "starts"),
    [
        ("both", ["01:00:00:10", "10:00:02:00"]),
        ("query", ["01:00:00:10"]),
        ("library", ["10:00:02:00"]),
    ],
)
def test_a_timeline_has_the_query_and_then_its_source(exported, side, starts):
    assert re.findall(r" C +(\S+) ", exported("a.edl", "--side", side)[0].read_text()) == starts


def test_a_query_that_has_gone_is_named(exported, tmp_path):
    (tmp_path / "query.mov").unlink()
    table, done = exported("a.csv")
    assert "query.mov,0.4,1.2,,,0.9" in table.read_text() and "query.mov is not there" in done.err
    assert "cannot show" in exported("a.mp4", "--as", "side-by-side", check=False)[1].err


@pytest.mark.parametrize(("pad", "numbers"), [("0", range(10, 30)), ("0.2", range(5, 35))])
def test_side_by_side_each_frame_is_beside_the_one_it_shows(exported, pad, numbers):
    with av.open(exported("a.mp4", "--as", "side-by-side", "--pad", pad)[0]) as video:
        frames = [frame.to_ndarray(format="rgb24")[:360] for frame in video.decode(video=0)]
    # A picture of 3:2 is 540 wide, in a pane of 640.
    shown = [(number_of(rgb[:, 50:590]), number_of(rgb[:, 698:1238])) for rgb in frames]
    assert shown == [(n, 50 + 2 * (n - 10)) for n in numbers]


def test_other_rows_cannot_go_side_by_side(exported, rows):
    piped = json.dumps([{"video": rows[0]["video"]}])
    done = exported("a.mp4", "--as", "side-by-side", piped=piped, check=False)[1]
    assert done.code == 1 and "needs both sides" in done.err
