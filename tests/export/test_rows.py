import json
from pathlib import Path

import pytest
from media_makers import pan, write_video

from shotdex.errors import UserError
from shotdex.export.rows import parse_hits


@pytest.fixture(scope="module")
def reel(tmp_path_factory):
    """Three seconds at 25 frames a second, across midnight."""

    def stamp(stream):
        stream.metadata["timecode"] = "23:59:59:00"

    path = tmp_path_factory.mktemp("rows") / "reel.mov"
    return write_video(path, pan("coffee", 75, (64, 48)), prepare=stamp)


def span(text):
    [hit] = parse_hits(text, Path("rows"))
    return hit.start, hit.end


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("in,out", "0.4,2"),
        ("start_ms,end_ms", "400,2000"),
        ("start,duration", "0.4,1.6"),
        ("Start TC,End TC", "23:59:59:10,00:00:01:00"),
        ("Record In,Source In,Source Out", "01:00:00:00,23:59:59:10,00:00:01:00"),
        ("TC In,Duration", "23:59:59:10,00:00:01:15"),
    ],
)
def test_the_usual_time_columns(reel, headings, cells):
    assert span(f"file,{headings}\n{reel},{cells}\n") == pytest.approx((0.4, 2))
    row = dict(zip(headings.split(","), cells.split(","), strict=True))
    assert span(json.dumps([{"video": str(reel), **row}])) == pytest.approx((0.4, 2))


@pytest.mark.parametrize(
    ("headings", "cells", "message"),
    [
        ("start_frame,end_frame", "10,50", "not recognised: 'start_frame'"),
        ("Record In,Record Out", "01:00:00:00,01:00:01:00", "not recognised: 'Record In'"),
        ("range", "0:01-0:02", "not recognised: 'range'"),
        ("t0,t1", "1,2", "not recognised: 't0', 't1'"),
        ("Start,End,Mark IN,Mark OUT", "0,9,1,2", "either 'start' or 'Mark IN'"),
        ("timestamp", "0:01", "not recognised: 'timestamp'"),
        ("start,finis", "1,2", "no column is headed end .*'finis'"),
        ("Start TC,End TC", "23:00:00:00,23:00:01:00", "line 2: .* before .* 23:59:59:00"),
        ("Start TC,End TC", "23:59:59:29,00:00:01:00", "line 2: .* no time code at 25"),
    ],
)
def test_times_that_are_not_understood_are_refused(reel, headings, cells, message):
    with pytest.raises(UserError, match=message):
        span(f"file,{headings}\n{reel},{cells}\n")


def test_rows_without_times_are_whole_files():
    assert span("rank,score,video,duration,width,height\n1,2.5,a.mp4,60,720,1280") == (None, None)
