import io
from pathlib import Path

import pytest
from numbered_footage import write_numbered

from shotdex.cli.main import main
from shotdex.export import fonts


@pytest.fixture
def file(tmp_path):
    return write_numbered(tmp_path / "a.mp4", 50, 25)


@pytest.mark.parametrize(
    "rows",
    [
        '[{{"query": "1", "video": "{}", "start": 0.4, "end": 1.0, "score": 3}}]',
        "query,query_start,query_end,video,start,end\nx.mp4,7,8,{},0.4,1\n",
        "My picks\r\n\r\nFile;Start;End\r\n{};0,4;0:01\r\n",
    ],
)
def test_rows_are_piped_in(file, tmp_path, monkeypatch, rows):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(rows.format(file).encode())))
    assert main(["export", "-o", str(tmp_path / "a.edl"), "--pad", "0.2"]) == 0
    assert "00:00:00:05 00:00:01:05" in (tmp_path / "a.edl").read_text()


def test_mistakes_name_their_cause_and_write_nothing(export, file, tmp_path, capsys):
    before = file.read_bytes()
    for name, hits, flags, cause in [
        ("a.mp4", [(file, 0, 1)], [], "already there"),
        ("a.mp4", [(file, 0, 1)], ["--overwrite"], "one of the videos"),
        ("b.xyz", [(file, 0, 1)], [], "does not tell the format"),
        ("b.edl", [], [], "no hits"),
        ("b.edl", [(file, 5, 6)], [], "ends at 2 s"),
        ("b.edl", [(file, 1, 0)], [], "row 1"),
        ("b.edl", [(tmp_path / "gone.mp4", 0, 1)], [], "gone.mp4: cannot be read"),
    ]:
        export(name, *hits, flags=flags, code=1)
        assert cause in capsys.readouterr().err
    assert file.read_bytes() == before and not list(tmp_path.glob("*b.*"))


def test_clips_go_into_the_current_folder_under_names_that_any_drive_takes(file, shotdex, tmp_path):
    odd = file.rename(tmp_path / '-what? "新闻", {1}: é.mp4')
    (here := tmp_path / "here").mkdir()
    folder = here.stat().st_ino
    rows = "\n".join(shotdex("shots", odd, "--format", "csv").out.splitlines()[:2])
    shotdex("export", "-o", ".", cwd=here, piped=rows)
    assert [path.name for path in here.iterdir()] == ["001 -what_ _新闻_, {1}_ é.mp4"]
    assert here.stat().st_ino == folder


def test_a_caption_takes_an_installed_font_if_ours_lacks_a_letter(monkeypatch):
    other = str(Path(fonts.font_for("a")).with_name("STIXGeneral.ttf"))
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: [__file__, other])
    assert fonts.font_for("1. é\n") != fonts.font_for("1. \N{HIRAGANA LETTER NO}") == other
