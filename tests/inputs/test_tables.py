import csv
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shotdex.errors import UserError
from shotdex.export.spreadsheet import write_csv
from shotdex.inputs.tables import FILE, SPAN, parse_table

CELLS = st.text('ab é,;"\t\n#', min_size=1).map(lambda text: f"x{text}x")


def rows(text):
    return parse_table(text, Path("t"), {**FILE, **SPAN, "text": ()}, ("file",))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1), st.sampled_from(",;\t"), st.booleans())
def test_reads_what_the_csv_module_writes(cells, separator, quote_all):
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([["Our clips"], [], ["Text", "File_Name"], *cells, ["", ""]])
    assert [(row.cells["text"], row.cells["file"]) for row in rows(text.getvalue())] == cells


@pytest.mark.parametrize("times", ["0,5;1,003", "0.5;1.003", "0.500;1.003"])
def test_a_semicolon_table_shows_its_decimal_mark(times):
    assert rows(f"file;start;end\na;{times}")[0].span() == (0.5, 1.003)


def test_a_quoted_cell_may_hold_a_whole_transcript():
    text = "one, two\n" * 20_000 + "three"
    assert [row.cells["text"] for row in rows(f'text,file\n"{text}",a')] == [text]


def test_what_we_guard_from_spreadsheets_reads_back():
    write_csv(text := io.StringIO(), ["file", "text"], [["-a.mp4", "=1+1"], ["'b.mp4", "@c"]])
    assert [[*row.cells.values()] for row in rows(text.getvalue())] == [
        ["-a.mp4", "=1+1"],
        ["'b.mp4", "@c"],
    ]


def test_stray_quotes_are_text_and_leave_other_cells_quoted():
    found = rows('file\ttext\na\t"one\nb\t"two" three\nc\t"four\n\tfive"\nd\t6"\n')
    texts = [(2, '"one'), (3, '"two" three'), (4, "four\n\tfive"), (6, '6"')]
    assert [(row.line, row.cells["text"]) for row in found] == texts


def test_only_comments_and_empty_rows_are_passed_over():
    text = 'text,file\nTotal,a\n# 1 hit,b\n# a comment\n,\n"# 2",c\nsep=,d\ntext,file\n##,e'
    assert [row.cells["text"] for row in rows(text)] == ["Total", "# 1 hit", "# 2", "sep=", "##"]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("In,Out", "1.5,2"),
        ("start_ms,end_ms", "1500,2000"),
        ("Start time (seconds),endMs", "1.5,2000"),
        ("Start Frame,Start Timecode,End Timecode", "37,00:00:01.500,00:00:02.000"),
    ],
)
def test_time_columns_and_their_units(headings, cells):
    assert rows(f"file,{headings}\na,{cells}")[0].span() == (1.5, 2)


@pytest.mark.parametrize(
    "time", ["62.5", "62,5", "1:02.5", "00:01:02,500", "01m02.500s", "6.25E+01"]
)
def test_times(time):
    assert rows(f"file\tstart\tend\na\t0\t{time}")[0].span() == (0, 62.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file\tstart\tend\n\na\t1\t1,234", "line 3: end '1,234' is ambiguous"),
        ("file;start;end\na;2,5;1.003", "line 2: end '1.003' is ambiguous; write 1,003 or 1003"),
        ("file;start;end\na;0.5;1,003", "line 2: end '1,003' is ambiguous; write 1.003 or 1003"),
        ("file,start,end\na,2,1", "line 2: the end"),
        ("file,start,end\na,2,", "line 2: the end column is empty"),
        ("file,start,end\na,1,5,2,5", "line 2: 5 cells under 3 headings"),
        ("file,start,end\na,soon,2", "not a time"),
        ("file,File\na,b", "two columns"),
        ("Datei,start,end\na,1,2", r"line 1: no column is headed file \(not recognised: 'Datei'"),
        ("file,start,Ende\na,1,2", r"no column is headed end \(not recognised: 'Ende'"),
        ("a.mp4,1,2", "no header"),
        ("file,start,end\n", "no rows"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(UserError, match=message):
        rows(text)[0].span()
