"""Oversized text is refused, and awkward text is read, within little memory and CPU time."""

import json
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from conftest import ROOT
from openpyxl import Workbook
from readers import READERS

from shotdex.errors import UserError
from shotdex.inputs.settings_file import read_settings_file
from shotdex.media import subtitles

# Quadratic work on any of these files would take minutes, and the kernel would end the process.
CAPPED = """
import json, pathlib, resource, sys
import psutil
from readers import READERS, read
from shotdex.errors import UserError

READERS["catalogue.xlsx"] = READERS["catalogue.csv"]
most = psutil.Process().memory_info().vms + 200 * 10**6
resource.setrlimit(resource.RLIMIT_AS, (most, most))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
outcomes = {}
for path in pathlib.Path(sys.argv[1]).glob("*/*"):
    try:
        outcomes[path.parent.name] = f"read {len(read(path))}"
    except UserError as error:
        outcomes[path.parent.name] = str(error)[-200:]
print(json.dumps(outcomes))
"""
MEGABYTES = {
    "settings.yaml": 1,
    "a.srt": 20,
    "a.info.json": 50,
    "a_meta.xml": 50,
    "labels.tsv": 250,
    "qrels.txt": 250,
    "run.txt": 250,
    "documents.jsonl": 1000,
    "transcripts.csv": 1000,
}
LONG = 300_000
CUE = "1\n00:00:01,000 --> 00:00:02,000\n"
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
ENTITIES = f'<!DOCTYPE a [<!ENTITY e "{"x" * 9999}">]><a>{"&e;" * LONG}</a>'
TEXTS = {
    "aliases": ("settings.yaml", ALIASES, "limit of 100,000 values"),
    "an alias of itself": ("settings.yaml", "a: &a [*a]", "nested too deeply"),
    "entities": ("topics.xml", ENTITIES, "declares the entity 'e'"),
    "nested XML": ("1.mp7.xml", "<Video>" * LONG, "limit of 100"),
    "nested JSON": ("a.info.json", "[" * LONG, "too deeply nested"),
    "a long query": ("topics.txt", "1 " + "word " * 2001, "limit of 10,000 characters"),
    "a late time": ("hits.csv", "video,start,end\na,0,1e9", "limit of 10,000,000 seconds"),
    "open braces": ("a.srt", CUE + "{" * LONG, "read 1"),
    "open tags": ("a.srt", CUE + "<a" * LONG, "read 1"),
    "empty lines": ("a.srt", f"{CUE}a{chr(10) * LONG}b", "read 1"),
    "open scripts": ("a.info.json", json.dumps({"title": "<script " * LONG}), "read 3"),
    "commas": ("ontology.txt", f"a implies b\nc{',' * LONG}d", "d'"),
    "digits": ("run.txt", f"1 0 a 1 {'9' * LONG}x r", "line 1: expected"),
    "columns": ("parts.csv", f"file,split{',x' * 50_000}\n" + "a,test\n" * 50_000, "read 1"),
}


def write_workbook(path, rows, padding=0):
    """`rows` is the XML of the first sheet's rows; `padding` megabytes of spaces follow them."""
    Workbook().save(empty := path.parents[1] / "empty.xlsx")
    with ZipFile(empty) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as copy:
        for name in source.namelist():
            head, tag, tail = source.read(name).partition(b"<sheetData>")
            with copy.open(name, "w") as file:
                file.write(head + tag + rows.encode() * bool(tag))
                file.writelines([b" " * 10**6] * padding * bool(tag) + [tail])


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")

    def place(case, name):
        (folder / case).mkdir()
        return folder / case / name

    for name, megabytes in MEGABYTES.items():
        with place(name, name).open("w") as file:
            file.write(READERS[name][1])
            file.truncate(megabytes * 10**6 + 1)
    for case, (name, text, _) in TEXTS.items():
        place(case, name).write_text(text)
    place("endless", "a.srt").symlink_to("/dev/zero")
    write_workbook(place("unzips", "catalogue.xlsx"), "", padding=251)
    cells = {"A1": "file", "B1": "title", "A2": "a.mp4", "B2": "A day", "XFD99999": "far"}
    rows = "".join(
        f'<row r="{row}">'
        + "".join(
            f'<c r="{at}" t="str"><v>{text}</v></c>'
            for at, text in cells.items()
            if at[-1] == row[-1]
        )
        + "</row>"
        for row in ("1", "2", "99999")
    )
    write_workbook(place("sparse", "catalogue.xlsx"), rows)
    command = [sys.executable, "-c", CAPPED, folder]
    done = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", MEGABYTES)
def test_a_file_past_its_limit_is_refused_unread(outcomes, name):
    assert f"past the limit of {MEGABYTES[name]:,} MB" in outcomes[name]
    assert f"| {MEGABYTES[name]:,} MB |" in (ROOT / "docs/reference/formats.md").read_text()


@pytest.mark.parametrize("case", TEXTS)
def test_small_files_cannot_cause_much_work(outcomes, case):
    assert TEXTS[case][2] in outcomes[case]


def test_a_stream_is_read_no_further_than_the_limit(outcomes):
    assert "past the limit of 20 MB" in outcomes["endless"]


def test_a_subtitle_track_has_a_limit_too(data, monkeypatch):
    monkeypatch.setattr(subtitles, "SUBTITLES", subtitles.SUBTITLES._replace(megabytes=0))
    with pytest.raises(UserError, match=r"a track of .* is past the limit"):
        subtitles.embedded_subtitles(data / "awkward" / "made-embedded-subtitles.mkv")


def test_a_workbook_is_measured_unpacked_and_by_its_cells(outcomes):
    assert "unpacked, is past the limit of 250 MB" in outcomes["unzips"]
    assert outcomes["sparse"] == "read 1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runs:\n  a: {}\n  b: {}\n  a: {}\n", "line 4: 'a' is already set on line 2"),
        ("runs:\n\ta: {}\n", r"line 2: not valid YAML: found character '\\t'"),
        ("data: [a\nruns: {}\n\n", "line 2: not valid YAML: .* from line 1"),
        ("data:here\n", "a space after the colon"),
    ],
)
def test_a_slip_in_yaml_is_placed(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_settings_file(saved(text))
