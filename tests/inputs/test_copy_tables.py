import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotdex.errors import UserError
from shotdex.evaluation.copy_runs import truth_table
from shotdex.evaluation.copy_scores import Query, Source
from shotdex.inputs.copies import read_copy_truth, read_relatives


def read(reader, folder, text):
    (path := folder / "table.csv").write_text(text, encoding="utf-8")
    return reader(path)


def test_truth_as_a_spreadsheet_saves_it(tmp_path):
    text = "My truth\n\nQuery ID;Reference;Ref start;Ref end\n1.0;a.mp4;1:02,5;70\n2;-;;\n"
    assert [row[:5] for row in read(read_copy_truth, tmp_path, text)] == [
        ("1", None, "a.mp4", 62.5, 70),
        ("2", None, None, 0, 0),
    ]


@pytest.mark.parametrize(
    ("row", "cause"), [("1,a.mp4,,", "later end"), ("1,,2,5", "no file"), ("1,a.mp4,5,2", "before")]
)
def test_mistakes_name_their_line(tmp_path, row, cause):
    with pytest.raises(UserError, match=f"line 2: .*{cause}"):
        read(read_copy_truth, tmp_path, f"query,file,start,end\n{row}\n")


@given(st.text('ab ,;"é', max_size=8), st.integers(0, 10**7), st.integers(1, 10**5))
def test_written_truth_reads_back(tmp_path_factory, name, start, length):
    source = Source(f"v{name}.mp4", start / 1000, (start + length) / 1000)
    text = truth_table([Query("q1", "gamma", 5, [source]), Query("q2", "gamma", 5, [])])
    rows = read(read_copy_truth, tmp_path_factory.getbasetemp(), text)
    assert [row[:5] for row in rows] == [("q1", "gamma", *source), ("q2", "gamma", None, 0, 0)]


@pytest.mark.parametrize(
    "text",
    [
        "file,family\nx,Café\ny,cafe\u0301.\nloner,-\nz,2\nw,2\n",
        "a,b\nx,y\nz,w\n",
        "query,query_start,video,group\nx,0,y,\nz,0,w,1\n",
    ],
)
def test_relatives_from_families_or_pairs(tmp_path, text):
    family = {row.file: row.family for row in read(read_relatives, tmp_path, text)}
    assert family.keys() == set("xyzw")
    assert family["x"] == family["y"] != family["z"] == family["w"]


def test_sound_under_other_pictures_links_no_files(tmp_path):
    text = "query,video,edits\nx,y,mirrored\nx,z,sound under other pictures\n"
    assert [row.file for row in read(read_relatives, tmp_path, text)] == ["x", "y"]
