"""Whatever a file holds, its parser gives a result or one line that says what is wrong."""

import io
import re
from contextlib import suppress
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from readers import READERS, read

from shotdex.errors import UserError
from shotdex.inputs.archive_catalogue import read_archive_catalogue

AWKWARD = [
    *"\n\r\t\0 ,;|:.-\"'\\#&*<>[]{}()=!?%\xa0\ufeff\u2028²٣ßé中",
    *("", "null", "true", "NaN", "-1", "0", "1e999", "1.5", "[]", "{}", "[1, [2]]", "{1: 2}"),
    *("\\u0000", "\\ud800", "&#0;", "-->", "!!int ", "*c", "2020-13-01", "Total", "sep=;"),
    *("9" * 400, "9" * 5000, '{ "a": ' * 1100),
]
# Where, as a share of the file's tokens; how many of them go; and what comes in their place.
EDITS = st.lists(
    st.tuples(st.integers(0, 999), st.integers(0, 2), st.sampled_from(AWKWARD) | st.text()),
    min_size=1,
    max_size=3,
)


def damaged(text, edits):
    tokens = re.findall(r"\w+|\W", text)
    for place, count, put in edits:
        first = place * len(tokens) // 1000
        tokens[first : first + count] = [put]
    return "".join(tokens)


def read_or_refuse(path):
    try:
        read(path)
    except UserError as error:
        assert str(error) and "\n" not in str(error)


@pytest.mark.parametrize("name", READERS)
def test_the_undamaged_files_are_read(saved, name):
    assert read(saved(READERS[name][1], name))


@settings(max_examples=120)
@given(EDITS, st.sampled_from(["utf-8", "utf-8", "utf-16", "cp1252"]))
def test_damaged_files(tmp_path_factory, edits, encoding):
    for name, (_, text) in READERS.items():
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(damaged(text, edits).encode(encoding, "replace"))
        read_or_refuse(path)


@settings(max_examples=15)
@given(st.binary())
def test_any_bytes(tmp_path_factory, data):
    for name in READERS:
        (path := tmp_path_factory.getbasetemp() / name).write_bytes(data)
        read_or_refuse(path)


@settings(max_examples=40)
@given(EDITS, st.sampled_from(["sheet1.xml", "workbook.xml", "styles.xml", "Types].xml"]))
def test_damaged_workbooks(tmp_path_factory, edits, member):
    book, path = Workbook(), tmp_path_factory.getbasetemp() / "catalogue.xlsx"
    for row in (["file", "title"], ["a.mp4", 1970]):
        book.active.append(row)
    book.save(sound := io.BytesIO())
    with ZipFile(sound) as source, ZipFile(path, "w") as copy:
        for name in source.namelist():
            text = source.read(name).decode()
            copy.writestr(name, damaged(text, edits) if name.endswith(member) else text)
    with suppress(UserError):
        assert all(entry.row.line > 1 for entry in read_archive_catalogue(path))
